/** Like `{ ...base, ...extra }`, but getters stay live. Only own members are kept. */
export function extend<Base extends object, Extra extends object>(base: Base, extra: Extra): Base & Extra {
  const members = { ...Object.getOwnPropertyDescriptors(base), ...Object.getOwnPropertyDescriptors(extra) };
  return Object.create(Object.prototype, members);
}

/** Each method that a class declares, as a call of the same one on whatever `target` gives at the time. */
export function delegateMethods<Shape extends object>(declared: new () => Shape, target: () => NoInfer<Shape>): Shape {
  const methods = target as () => Record<string, (...args: unknown[]) => unknown>;
  return define(declared, (name) => ({ value: (...args: unknown[]) => methods()[name]?.(...args) }));
}

/** The same, for properties. */
export function delegateGetters<Shape extends object>(declared: new () => Shape, target: () => NoInfer<Shape>): Shape {
  return define(declared, (name) => ({ get: () => Reflect.get(target(), name) }));
}

function define<Shape extends object>(
  declared: new () => Shape,
  describe: (name: string) => PropertyDescriptor,
): Shape {
  const object = new declared();
  for (const name of Object.keys(object)) Object.defineProperty(object, name, describe(name));
  return object;
}
