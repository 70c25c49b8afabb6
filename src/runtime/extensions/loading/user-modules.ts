// Importing users' files, and making the runtime forget them so that a reload reads them again.

import { readFileSync } from "node:fs";
import { dirname, isAbsolute } from "node:path";
import { tryOr } from "../../../platform/errors.ts";
import { canonicalPath, isInside } from "../../../platform/paths.ts";
import { isOwnCode } from "../../resources/product-root.ts";

/** The bundle that is loaded in place of each installed extension's entry file. */
export const bundlesOf = new Map<string, string>();

export async function importUserModule(path: string, { fresh = false } = {}): Promise<Record<string, unknown>> {
  if (fresh) forgetModules(path);
  return import(canonicalPath(path));
}

/** Forgets `entry`, what it imports, and whatever else came from its folder. Libraries stay, since few bear reloading. */
export function forgetModules(entry: string): void {
  const folder = dirname(canonicalPath(entry));
  const ownLibrary = libraryOf(canonicalPath(entry));
  const isReloadable = (file: string): boolean => [undefined, ownLibrary].includes(libraryOf(file)) && !isOwnCode(file);

  // A module that failed is remembered too, but not listed in the cache, so the imports have to be followed.
  const files = new Set([canonicalPath(entry)]);
  for (const file of files) for (const imported of importsOf(file).filter(isReloadable)) files.add(imported);
  const neighbours = Object.keys(require.cache).filter((file) => isAbsolute(file) && isInside(folder, file));
  for (const file of [...files, ...neighbours.filter(isReloadable)]) delete require.cache[file];
  delete require.cache[bundlesOf.get(canonicalPath(entry)) ?? ""];
  bundlesOf.delete(canonicalPath(entry));
}

/** The folder of the installed package that a file is part of. An extension from npm is itself one. */
export function libraryOf(file: string): string | undefined {
  return /^.*[\\/]node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(file)?.[0];
}

/** Nothing for a file that does not parse or an import that does not resolve; loading it will report those. */
function importsOf(file: string): string[] {
  const transpiler = new Bun.Transpiler({ loader: /\.[cm]?ts$/.test(file) ? "ts" : "tsx" });
  const imports = tryOr(() => transpiler.scanImports(readFileSync(file)), []);
  return imports.flatMap(({ path }) => tryOr(() => Bun.resolveSync(path, dirname(file)), [])).filter(isAbsolute);
}
