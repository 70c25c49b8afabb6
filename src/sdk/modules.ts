// The names under which a user's file imports us. They win over that file's own node_modules.

type Load = () => object;

const MODULES: readonly [names: string[], load: Load][] = [
  [["atomic-agent/plugin"], () => require("./plugin.ts")],
  [["zod"], () => require("zod")],
  [["typebox", "@sinclair/typebox"], () => require("typebox")],
];

let provided = false;

/** Nothing is loaded until a file asks for it. */
export function provideModules(): void {
  if (provided) return;
  provided = true;
  Bun.plugin({
    name: "atomic-modules",
    setup(build) {
      for (const [names, load] of MODULES) {
        for (const name of names)
          build.module(name, () => ({ loader: "object", exports: { default: load(), ...load() } }));
      }
    },
  });
}
