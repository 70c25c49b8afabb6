/** Like `{ ...base, ...extra }`, but getters stay live. Both must be plain objects. */
export function extend<Base extends object, Extra extends object>(base: Base, extra: Extra): Base & Extra {
  const members = { ...Object.getOwnPropertyDescriptors(base), ...Object.getOwnPropertyDescriptors(extra) };
  return Object.create(Object.prototype, members);
}
