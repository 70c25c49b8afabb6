/** Like `{ ...base, ...extra }`, but getters stay live. Both must be plain objects. */
export function extend<Base extends object, Extra extends object>(base: Base, extra: Extra): Base & Extra {
  const members = { ...Object.getOwnPropertyDescriptors(base), ...Object.getOwnPropertyDescriptors(extra) };
  return Object.create(Object.prototype, members);
}

/** Methods that call those of the same names on whatever `target` gives at the time. */
export function delegateMethods<Name extends string, Target extends Record<Name, (...args: never[]) => unknown>>(
  target: () => Target,
  names: readonly Name[],
): Pick<Target, Name> {
  const methods = names.map((name) => [name, (...args: never[]) => target()[name](...args)]);
  return Object.fromEntries(methods);
}

/** The same, for properties. */
export function delegateGetters<Target, Name extends keyof Target>(
  target: () => Target,
  names: readonly Name[],
): Pick<Target, Name> {
  const getters = names.map((name) => [name, { get: () => target()[name], enumerable: true, configurable: true }]);
  return Object.create(Object.prototype, Object.fromEntries(getters));
}
