// The names under which a user's file imports us and our libraries. They win over that file's own node_modules.

import { refusals } from "../runtime/extensions/refusals.ts";
import { UNAVAILABLE } from "./pi/unavailable.ts";

/** A package that is synchronous can also be `require`d by an extension's CommonJS dependencies. */
type Load = () => object | Promise<object>;

const inPiScopes = (name: string): string[] => [`@earendil-works/${name}`, `@mariozechner/${name}`];
const below = (packages: string[], ...subpaths: string[]): string[] =>
  packages.flatMap((name) => subpaths.map((subpath) => name + subpath));

const TYPEBOX = ["typebox", "@sinclair/typebox"];
const WORKFLOWS = ["atomic-agent/workflows", "@bastani/atomic/workflows", "@bastani/workflows"];
const PI_AI = below([...inPiScopes("pi-ai"), "@bastani/pi-ai"], "", "/compat", "/oauth", "/models", "/providers/all");

const MODULES: readonly [names: string[], load: Load][] = [
  [["atomic-agent"], () => require("./index.ts")],
  [["atomic-agent/plugin"], () => require("./plugin.ts")],
  [["atomic-agent/ui"], () => import("./ui.ts")],
  [WORKFLOWS, () => require("../../plugins/workflows/authoring.ts")],
  [below(WORKFLOWS, "/builtin"), () => require("../../plugins/workflows/builtin/index.ts")],

  [
    ["atomic-agent/pi", "@bastani/atomic", ...inPiScopes("pi-coding-agent")],
    () => ({ ...refusals(UNAVAILABLE.agent), ...require("./pi/agent-module.ts") }),
  ],
  [PI_AI, () => ({ ...refusals(UNAVAILABLE.ai), ...require("./pi/ai-module.ts") })],
  [inPiScopes("pi-agent-core"), () => refusals(UNAVAILABLE.core)],
  [inPiScopes("pi-tui"), () => require("./pi/tui-module.ts")],
  [inPiScopes("pi-tui/dist/layout.js"), () => require("@earendil-works/pi-tui/dist/layout.js")],

  [["zod"], () => require("zod")],
  [TYPEBOX, () => require("typebox")],
  [below(TYPEBOX, "/value"), () => require("typebox/value")],
  [below(TYPEBOX, "/compile", "/compiler"), () => require("typebox/compile")],
  [["ink"], () => import("ink")],
  [["react"], () => require("react")],
  [["react/jsx-runtime", "react/jsx-dev-runtime"], jsxRuntime],
];

/** Bun compiles JSX at run time for React's development build, and we carry only the production one. */
function jsxRuntime(): object {
  const runtime = require("react/jsx-runtime") as typeof import("react/jsx-runtime");
  type Element = Parameters<typeof runtime.jsx>;
  const jsxDEV = (type: Element[0], props: Element[1], key: Element[2], hasStaticChildren: boolean): unknown =>
    (hasStaticChildren ? runtime.jsxs : runtime.jsx)(type, props, key);
  return { ...runtime, jsxDEV };
}

/** Bun's plugins belong to the process, so every session shares this one. */
let provided = false;

/** Nothing is loaded until a file asks for it. */
export function provideModules(): void {
  if (provided) return;
  provided = true;
  const asModule = (exports: object) => ({ loader: "object", exports: { default: exports, ...exports } }) as const;
  Bun.plugin({
    name: "atomic-modules",
    setup(build) {
      for (const [names, load] of MODULES) {
        for (const name of names) {
          build.module(name, () => {
            const loaded = load();
            return loaded instanceof Promise ? loaded.then(asModule) : asModule(loaded);
          });
        }
      }
    },
  });
}
