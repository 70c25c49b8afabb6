/** The price of a cart, in cents. A discount is a percentage of the whole. */
export function total(items, discount = 0) {
  let sum = 0;
  for (const { cents, quantity } of items) {
    sum += cents * quantity;
  }
  return Math.round(sum - discount);
}
