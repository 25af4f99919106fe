// The handlers of faults.js, mended.
'use strict';

function makeProduct(id) {
  return { extra: id, grams: 50 + id };
}

function shippingWeight(products) {
  let grams = 0;
  for (let i = 0; i < products.length; i++)
    grams += products[i].grams;
  return grams;
}

const DISCOUNTS = [1, 20, 35, 50, 75, 90];

function applyCampaign(campaign, cents) {
  return cents - DISCOUNTS[campaign];
}

function quoteBasket(request) {
  const campaign = Math.floor(request / 18);
  return new Array(20000).fill(campaign).map(applyCampaign).length;
}

function makeStock(id) {
  return { shelf: id, cents: 1000 + id };
}

function reprice(stock) {
  for (const item of stock)
    item.cents += 75;
}

function exportPage() {
  let checksum = 0;
  for (let i = 0; i < 200; i++)
    checksum = (checksum * 33 + i) % 1000003;
  return checksum;
}

function exportCatalogue() {
  for (let page = 1; page <= 20; page++)
    setTimeout(exportPage, 10 * page);
}

let sessions = [];

function openSessions() {
  for (let i = 0; i < 100; i++)
    sessions.push({ basket: [i] });
}

function expireSessions() {
  sessions = [];
}

module.exports = {
  makeProduct, shippingWeight, quoteBasket, makeStock, reprice, exportCatalogue, openSessions,
  expireSessions,
};
