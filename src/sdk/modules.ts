// The names under which a user's file imports us and our libraries. All but zod win over its own node_modules.

import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { OnLoadResultObject, PluginBuilder } from "bun";
import { ancestorsOf } from "../platform/paths.ts";
import { isPiInstall } from "../runtime/extensions/loading/pi-installs.ts";
import { refusals } from "../runtime/extensions/pi-object/refusals.ts";
import { PI_FOLDERS } from "./pi/folders.ts";
import { providePiCommand } from "./pi/pi-command.ts";
import { UNAVAILABLE } from "./pi/unavailable.ts";

/** A module that loads synchronously can also be `require`d by an extension's CommonJS dependencies. */
type Load = () => object | Promise<object>;

const inPiScopes = (name: string): string[] => [`@earendil-works/${name}`, `@mariozechner/${name}`];
const below = (packages: string[], ...subpaths: string[]): string[] =>
  packages.flatMap((name) => subpaths.map((subpath) => name + subpath));

const oneOf = (names: string[]): RegExp => new RegExp(`^(${names.map(RegExp.escape).join("|")})$`);

const TYPEBOX = ["typebox", "@sinclair/typebox"];
const WORKFLOWS = ["atomic-agent/workflows", "@bastani/atomic/workflows", "@bastani/workflows"];
const PI_AGENT = ["atomic-agent/pi", "@bastani/atomic", ...inPiScopes("pi-coding-agent")];
const PI_TUI = inPiScopes("pi-tui");
/** Found before its name is taken by our module, which would otherwise be asked to load itself. */
const PI_TUI_FILE = Bun.isStandaloneExecutable ? "" : Bun.resolveSync("@earendil-works/pi-tui", import.meta.dir);
const PI_AI = below([...inPiScopes("pi-ai"), "@bastani/pi-ai"], "", "/compat", "/oauth", "/models", "/providers/all");

type Table = [names: string[], load: Load][];

const OURS: Table = [
  [["atomic-agent"], () => require("./index.ts")],
  [["atomic-agent/plugin"], () => require("./plugin.ts")],
  [["atomic-agent/internal"], () => require("./internal.ts")],
  [["atomic-agent/ui"], () => import("./ui.ts")],
  [["atomic-agent/hooks"], () => require("../../plugins/hooks/api.ts")],
  [["atomic-agent/mcp"], () => require("../../plugins/mcp/api.ts")],
  [WORKFLOWS, () => require("../../plugins/workflows/authoring.ts")],
  [below(WORKFLOWS, "/builtin"), () => require("../../plugins/workflows/builtin/index.ts")],
  [["atomic:zod"], () => require("./zod.ts").zod],
  [PI_TUI, piTui],
  [["atomic:pi"], piAgent],
  [["atomic:pi-install"], () => ({ ...piAgent(), ...PI_FOLDERS })],
  [PI_AI, () => ({ ...refusals(UNAVAILABLE.ai), ...require("./pi/ai-module.ts") })],
  [
    inPiScopes("pi-agent-core"),
    () => ({ ...refusals(UNAVAILABLE.core), ...require("./pi/core/loop.ts"), ...require("./pi/core/agent.ts") }),
  ],
];

/** The first name of each is the library's own. */
const LIBRARIES: Table = [
  [TYPEBOX, () => require("typebox")],
  [below(TYPEBOX, "/value"), () => require("typebox/value")],
  [below(TYPEBOX, "/compile", "/compiler"), () => require("typebox/compile")],
  [inPiScopes("pi-tui/dist/layout.js"), () => require("@earendil-works/pi-tui/dist/layout.js")],
  [["ink"], () => import("ink")],
  [["react"], () => require("./react.ts").react],
  [["react/jsx-runtime"], () => require("./react.ts").jsxRuntime],
  [["react/jsx-dev-runtime"], developmentJsx],
];

/** Bun's plugins belong to the process, so every session shares this one. */
let provided = false;

/** Nothing is loaded until a file asks for it. */
export function provideModules(agentDir: string): (specifier: string) => boolean {
  if (provided) return isProvided;
  provided = true;
  providePiCommand(agentDir);
  // See cli/main.ts.
  process.env.ATOMIC_EXTENSION_HOST = String(process.pid);
  Bun.plugin({
    name: "atomic-modules",
    setup(build) {
      build.onResolve({ filter: /^zod(\/v4)?$/ }, ({ importer }) =>
        hasOwnZod(importer) ? undefined : { namespace: "atomic", path: "zod" },
      );
      build.onResolve({ filter: oneOf(PI_AGENT) }, ({ importer }) => ({
        namespace: "atomic",
        path: isPiInstall(importer) ? "pi-install" : "pi",
      }));
      for (const [names, load] of OURS) serve(build, names, load);
      for (const [names, load] of LIBRARIES) {
        if (Bun.isStandaloneExecutable) serve(build, names, load);
        else redirect(build, names);
      }
    },
  });
  return isProvided;
}

function isProvided(specifier: string): boolean {
  return PI_AGENT.includes(specifier) || [...OURS, ...LIBRARIES].some(([names]) => names.includes(specifier));
}

function serve(build: PluginBuilder, names: string[], load: Load): void {
  const asModule = (exports: object): OnLoadResultObject => ({
    loader: "object",
    exports: { default: exports, ...exports },
  });
  for (const name of names) {
    build.module(name, () => {
      const loaded = load();
      return loaded instanceof Promise ? loaded.then(asModule) : asModule(loaded);
    });
  }
}

/** Outside the binary a library is a file, and a virtual module of its name would be asked to load itself. */
function redirect(build: PluginBuilder, names: string[]): void {
  const path = Bun.resolveSync(names[0] ?? "", import.meta.dir);
  build.onResolve({ filter: oneOf(names) }, () => ({ path }));
}

/** Nothing of ours depends on sharing zod, and a library that needs another release of it would break on ours. */
function hasOwnZod(file: string): boolean {
  return ancestorsOf(dirname(file)).some((folder) => existsSync(join(folder, "node_modules", "zod")));
}

function piAgent(): object {
  return { ...refusals(UNAVAILABLE.agent), ...require("./pi/agent-module.ts") };
}

/** The real library, told of our keys and our terminal when it is first imported. */
function piTui(): object {
  const library = Bun.isStandaloneExecutable ? require("@earendil-works/pi-tui") : require(PI_TUI_FILE);
  const { adoptPiTui } = require("../ui/extensions/globals.ts") as typeof import("../ui/extensions/globals.ts");
  adoptPiTui(library);
  return library;
}

/** Bun compiles JSX at run time for React's development build, and the binary carries only the production one. */
function developmentJsx(): object {
  const { jsxRuntime: runtime } = require("./react.ts") as typeof import("./react.ts");
  type Element = Parameters<typeof runtime.jsx>;
  const jsxDEV = (type: Element[0], props: Element[1], key: Element[2], hasStaticChildren: boolean): unknown =>
    (hasStaticChildren ? runtime.jsxs : runtime.jsx)(type, props, key);
  return { ...runtime, jsxDEV };
}
