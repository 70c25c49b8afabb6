/** Like `{ ...base, ...extra }`, but getters stay live. Both must be plain objects. */
export function extend<Base extends object, Extra extends object>(base: Base, extra: Extra): Base & Extra {
  const members = { ...Object.getOwnPropertyDescriptors(base), ...Object.getOwnPropertyDescriptors(extra) };
  return Object.create(Object.prototype, members);
}

/** Each method that a class declares, as a call of the same one on whatever `target` gives at the time. */
export function delegateMethods<Methods extends object>(
  declared: new () => Methods,
  target: () => NoInfer<Methods>,
): Methods {
  const call = (name: string, args: unknown[]): unknown =>
    (target() as Record<string, (...args: unknown[]) => unknown>)[name]?.(...args);
  return Object.fromEntries(
    Object.keys(new declared()).map((name) => [name, (...args: unknown[]) => call(name, args)]),
  ) as Methods;
}

/** The same, for properties. */
export function delegateGetters<View extends object>(declared: new () => View, target: () => NoInfer<View>): View {
  const getter = (name: string): PropertyDescriptor => ({
    get: () => Reflect.get(target(), name),
    enumerable: true,
    configurable: true,
  });
  return Object.create(
    Object.prototype,
    Object.fromEntries(Object.keys(new declared()).map((name) => [name, getter(name)])),
  );
}
