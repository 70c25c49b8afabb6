// A virtual module's exports are all read when it is imported. These stand in for the heavy ones until they are used.

type Callable = ((...args: unknown[]) => unknown) & (new (...args: unknown[]) => object);

/** The functions and classes of a module that is loaded when one of them is first called, constructed or extended. */
export function deferredExports<Module extends object>(load: () => Module): Module {
  return new Proxy({} as Module, { get: (_target, name) => standIn(() => Reflect.get(load(), name) as Callable) });
}

function standIn(real: () => Callable): unknown {
  // An ordinary function, since a proxy can be called or constructed only if its target can.
  function target(): void {}
  const proxy: unknown = new Proxy(target, {
    apply: (_target, receiver, args) => Reflect.apply(real(), receiver, args),
    construct: (_target, args, subclass) => Reflect.construct(real(), args, subclass === proxy ? real() : subclass),
    get: (_target, key) => Reflect.get(real(), key),
  });
  return proxy;
}
