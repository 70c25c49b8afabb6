// The names under which a user's file imports us and our libraries. All but zod win over its own node_modules.

import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { ancestorsOf } from "../platform/paths.ts";
import { refusals } from "../runtime/extensions/refusals.ts";
import { UNAVAILABLE } from "./pi/unavailable.ts";

/** A module that loads synchronously can also be `require`d by an extension's CommonJS dependencies. */
type Load = () => object | Promise<object>;

const inPiScopes = (name: string): string[] => [`@earendil-works/${name}`, `@mariozechner/${name}`];
const below = (packages: string[], ...subpaths: string[]): string[] =>
  packages.flatMap((name) => subpaths.map((subpath) => name + subpath));

const TYPEBOX = ["typebox", "@sinclair/typebox"];
const WORKFLOWS = ["atomic-agent/workflows", "@bastani/atomic/workflows", "@bastani/workflows"];
const PI_AGENT = ["atomic-agent/pi", "@bastani/atomic", ...inPiScopes("pi-coding-agent")];
const PI_AI = below([...inPiScopes("pi-ai"), "@bastani/pi-ai"], "", "/compat", "/oauth", "/models", "/providers/all");

type Table = [names: string[], load: Load][];

const OURS: Table = [
  [["atomic-agent"], () => require("./index.ts")],
  [["atomic-agent/plugin"], () => require("./plugin.ts")],
  [["atomic-agent/ui"], () => import("./ui.ts")],
  [WORKFLOWS, () => require("../../plugins/workflows/authoring.ts")],
  [below(WORKFLOWS, "/builtin"), () => require("../../plugins/workflows/builtin/index.ts")],
  [PI_AGENT, () => ({ ...refusals(UNAVAILABLE.agent), ...require("./pi/agent-module.ts") })],
  [PI_AI, () => ({ ...refusals(UNAVAILABLE.ai), ...require("./pi/ai-module.ts") })],
  [inPiScopes("pi-agent-core"), () => refusals(UNAVAILABLE.core)],
];

function libraries(): Table {
  const piTui = library("@earendil-works/pi-tui", () => require("@earendil-works/pi-tui"));
  const layout = library("@earendil-works/pi-tui/dist/layout.js", () =>
    require("@earendil-works/pi-tui/dist/layout.js"),
  );
  const ink = library("ink", () => import("ink"), importPath);
  const jsx = library("react/jsx-runtime", () => require("react/jsx-runtime"));
  return [
    [inPiScopes("pi-tui"), () => adopted(piTui())],
    [inPiScopes("pi-tui/dist/layout.js"), layout],
    [["atomic:zod"], library("zod", () => require("zod"))],
    [TYPEBOX, library("typebox", () => require("typebox"))],
    [below(TYPEBOX, "/value"), library("typebox/value", () => require("typebox/value"))],
    [below(TYPEBOX, "/compile", "/compiler"), library("typebox/compile", () => require("typebox/compile"))],
    [["ink"], ink],
    [["react"], library("react", () => require("react"))],
    [["react/jsx-runtime", "react/jsx-dev-runtime"], () => withDevelopmentJsx(jsx())],
  ];
}

/** Outside the binary, a library's name would lead back to this table, so it is loaded by its path. */
function library<Module>(
  name: string,
  bundled: () => Module,
  byPath: (path: string) => Module = require,
): () => Module {
  if (Bun.isStandaloneExecutable) return bundled;
  const path = Bun.resolveSync(name, import.meta.dir);
  return () => byPath(path);
}

/** Ink awaits at its top level, so it cannot be required. */
function importPath(path: string): Promise<typeof import("ink")> {
  return import(path);
}

function hasOwnZod(file: string): boolean {
  return ancestorsOf(dirname(file)).some((folder) => existsSync(join(folder, "node_modules", "zod")));
}

function adopted(piTui: typeof import("@earendil-works/pi-tui")): object {
  const { adoptPiTui } = require("../ui/extensions/ambient.ts") as typeof import("../ui/extensions/ambient.ts");
  adoptPiTui(piTui);
  return piTui;
}

/** Bun compiles JSX at run time for React's development build, and we carry only the production one. */
function withDevelopmentJsx(runtime: typeof import("react/jsx-runtime")): object {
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
  const table = [...OURS, ...libraries()];
  Bun.plugin({
    name: "atomic-modules",
    setup(build) {
      // Nothing of ours depends on sharing zod, and a library that needs another release of it would break on ours.
      build.onResolve({ filter: /^zod(\/v4)?$/ }, ({ importer }) =>
        hasOwnZod(importer) ? undefined : { namespace: "atomic", path: "zod" },
      );
      for (const [names, load] of table) {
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
