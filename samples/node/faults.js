// The shop's handlers, with the faults that ../README lists. healthy.js has them mended.
'use strict';

const EXTRAS = ['colour', 'size', 'author', 'voltage', 'vintage', 'scent', 'fabric', 'flavour'];

// Megamorphic site: each kind of product has a shape of its own.
function makeProduct(id) {
  return { [EXTRAS[id % EXTRAS.length]]: id, grams: 50 + id };
}

function shippingWeight(products) {
  let grams = 0;
  for (let i = 0; i < products.length; i++)
    grams += products[i].grams;
  return grams;
}

// Deopt loop: each new campaign reaches a case that the optimised code has never seen.
function applyCampaign(campaign, cents) {
  switch (campaign) {
    case 0: return cents - 1;
    case 1: return cents - 20;
    case 2: return cents * 2;
    case 3: return cents >> 1;
    case 4: return cents % 500;
    default: return cents & 255;
  }
}

function quoteBasket(request) {
  const campaign = Math.floor(request / 18);
  return new Array(20000).fill(campaign).map(applyCampaign).length;
}

// Deprecated map: a field that held small integers is given a fraction.
function makeStock(id) {
  return { shelf: id, price: 10 + id };
}

function reprice(stock) {
  for (const item of stock)
    item.price *= 1.075;
}

// Blocked event loop: the whole catalogue is done in one go.
function exportCatalogue() {
  const deadline = performance.now() + 400;
  let checksum = 0;
  while (performance.now() < deadline) {
    for (let i = 0; i < 200000; i++)
      checksum = (checksum * 33 + i) % 1000003;
  }
  return checksum;
}

// Long GC pause: a full collection is forced on a long chain of live objects.
let sessions = null;

function openSessions() {
  for (let i = 0; i < 60000; i++)
    sessions = { previous: sessions, basket: [i] };
}

function expireSessions() {
  globalThis.gc();
  sessions = null;
}

module.exports = {
  makeProduct, shippingWeight, quoteBasket, makeStock, reprice, exportCatalogue, openSessions,
  expireSessions,
};
