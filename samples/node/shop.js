// A little shop that serves orders to itself for about a second. Unless it is given --no-faults,
// it uses the handlers of faults.js, each of which has a planted fault.
'use strict';

const handlers = require(process.argv.includes('--no-faults') ? './healthy.js' : './faults.js');

const REQUESTS = 100;

function lineTotal(line) {
  let cents = line.cents * line.count;
  for (let i = 0; i < 60; i++)
    cents = (cents * 31 + i) % 100003;
  return cents;
}

function orderTotal(lines) {
  let total = 0;
  for (let i = 0; i < lines.length; i++)
    total += lineTotal(lines[i]);
  return total;
}

const lines = Array.from({ length: 100 }, (_, i) => ({ cents: 100 + i, count: 1 + i % 3 }));
const products = Array.from({ length: 400 }, (_, i) => handlers.makeProduct(i));
const stock = Array.from({ length: 20 }, (_, i) => handlers.makeStock(i));
let takings = 0;

function handleRequest(number) {
  for (let i = 0; i < 60; i++) {
    takings += orderTotal(lines);
    takings += handlers.shippingWeight(products);
  }
  takings += handlers.quoteBasket(number);
  if (number === 30)
    handlers.reprice(stock);
  if (number === 50)
    handlers.exportCatalogue();
  if (number === 80)
    handlers.expireSessions();
  else if (number > 60 && number < 80)
    handlers.openSessions();
}

function serve(number) {
  handleRequest(number);
  if (number < REQUESTS)
    setTimeout(serve, 5, number + 1);
  else
    console.log(`served ${number} orders`);
}

setTimeout(serve, 5, 1);
