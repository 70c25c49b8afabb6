// Bundles an installed extension and its libraries into one file of bytecode. Each module still knows where it came from.

import { readFileSync } from "node:fs";
import { basename, dirname, extname, join } from "node:path";
import type { PluginBuilder } from "bun";
import { tryOr } from "../../../platform/errors.ts";
import { readTextFile } from "../../../platform/text-file.ts";
import { libraryOf } from "./user-modules.ts";

/** The global that gives a bundled module its `import.meta`. */
export const META_GLOBAL = "__atomicImportMeta";

/** Whether the binary serves a module of this name. */
export type IsProvided = (specifier: string) => boolean;

const USES_LOCATION = /import\.meta|require\.resolve|\bimport\((?!\s*["'])/;
const COMPUTED_IMPORT = /(?<![\w$.])import\((?!\s*["'])/g;
const IMPORT_MARK = "__computedImport";
/** Bun would otherwise fix its value when it bundles. */
const LIVE_NODE_ENV = { "process.env.NODE_ENV": "process.env.NODE_ENV" };

/**
 * Writes `outfile`, and returns the files that went into it. A library that cannot be bundled, such as a native one,
 * is loaded from where it is. If the extension's own files cannot be, the result is undefined.
 */
export async function bundle(entry: string, outfile: string, isProvided: IsProvided): Promise<string[] | undefined> {
  const own = libraryOf(entry);
  const keptOut = new Set<string | undefined>([undefined]);
  const inputs: string[] = [];
  const setup = (build: PluginBuilder): void => {
    build.onResolve({ filter: /^[^./#]/ }, ({ path: specifier, importer, kind }) => {
      const path = isProvided(specifier) ? undefined : tryOr(() => Bun.resolveSync(specifier, dirname(importer)));
      if (path === undefined) return { path: specifier, external: true };
      const library = libraryOf(path);
      const stays = library !== own && (kind === "dynamic-import" || keptOut.has(library) || isShared(library));
      return stays ? { path, external: true } : undefined;
    });
    build.onLoad({ filter: /./ }, ({ path }) => {
      inputs.push(path);
      if (extname(path) === ".json") return undefined;
      if (!/\.[cm]?[jt]s$/.test(path)) throw new Error("Only scripts are bundled");
      const source = readFileSync(path, "utf8");
      return USES_LOCATION.test(source) ? { contents: relocate(source, path), loader: "js" } : undefined;
    });
  };
  for (;;) {
    inputs.length = 0;
    const { success, logs } = await Bun.build({
      entrypoints: [entry],
      outdir: dirname(outfile),
      naming: basename(outfile),
      target: "bun",
      format: "cjs",
      bytecode: true,
      sourcemap: "linked",
      minify: { whitespace: true, keepNames: true },
      define: LIVE_NODE_ENV,
      allowUnresolved: [],
      throw: false,
      plugins: [{ name: "extension", setup }],
    });
    if (success) return inputs;
    const failed = logs.filter(({ level }) => level === "error").map(({ position }) => libraryOf(position?.file ?? ""));
    if (failed.includes(own) || failed.every((library) => keptOut.has(library))) return undefined;
    for (const library of failed) keptOut.add(library);
  }
}

/** Extensions may share state through a library that is written for them. */
function isShared(library = ""): boolean {
  return /pi-coding-agent|atomic-agent/.test(readTextFile(join(library, "package.json")) ?? "");
}

function relocate(source: string, path: string): string {
  const define = {
    ...LIVE_NODE_ENV,
    [IMPORT_MARK]: "__meta.importModule",
    "import.meta": "__meta",
    "require.resolve": "__meta.require.resolve",
    __dirname: "__meta.dirname",
    __filename: "__meta.filename",
  };
  // `define` changes code and not strings, so a mark that is left was never an import.
  const code = new Bun.Transpiler({ loader: path.endsWith("ts") ? "ts" : "js", target: "bun", define })
    .transformSync(source.replace(COMPUTED_IMPORT, `${IMPORT_MARK}(`))
    .replaceAll(IMPORT_MARK, "import");
  return `const __meta = ${META_GLOBAL}(${JSON.stringify(path)}); ${code}`;
}
