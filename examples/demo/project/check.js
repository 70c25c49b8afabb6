import { total } from "./cart.js";

const cart = [
  { cents: 1500, quantity: 2 },
  { cents: 1000, quantity: 1 },
];
const cases = [
  ["adds up the items", total(cart), 4000],
  ["takes 25% off", total(cart, 25), 3000],
];

for (const [name, actual, expected] of cases) {
  console.log(actual === expected ? `pass: ${name}` : `FAIL: ${name}: expected ${expected}, got ${actual}`);
  if (actual !== expected) process.exitCode = 1;
}
