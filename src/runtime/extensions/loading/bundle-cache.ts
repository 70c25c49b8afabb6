// An installed extension may be hundreds of files. After its first load it is one, until any of them changes.

import { mkdirSync, mkdtempSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import * as z from "zod";
import { PRIVATE_DIRECTORY_MODE } from "../../../platform/atomic-write.ts";
import { tryOr } from "../../../platform/errors.ts";
import { readJsonFile } from "../../../platform/json-file.ts";
import { canonicalPath } from "../../../platform/paths.ts";
import { VERSION } from "../../../platform/product.ts";
import { bundle, type IsProvided, META_GLOBAL } from "./bundle.ts";
import { bundlesOf } from "./user-modules.ts";

const manifestSchema = z.object({ inputs: z.array(z.string()), stamp: z.string(), isBundled: z.boolean() });
type Manifest = z.infer<typeof manifestSchema>;

const MANIFEST = "manifest.json";
const BUNDLE = "extension.cjs";

/** Undefined if that fails in any way: importing the real files then either works, or gives the better error. */
export async function importBundled(
  entry: string,
  cacheDir: string,
  isProvided: IsProvided,
): Promise<Record<string, unknown> | undefined> {
  const folder = join(cacheDir, Bun.hash(entry).toString(36));
  try {
    if (!bundlesOf.has(entry)) {
      const cached = tryOr(() => readJsonFile(join(folder, MANIFEST), manifestSchema));
      const isCurrent = cached && cached.stamp === stampOf(cached.inputs);
      if (!(isCurrent ? cached : await rebuild(entry, folder, isProvided)).isBundled) return undefined;
      Object.assign(globalThis, { [META_GLOBAL]: (path: string) => importMetaOf(path, isProvided) });
      bundlesOf.set(entry, canonicalPath(join(folder, BUNDLE)));
    }
    return createRequire(entry)(join(folder, BUNDLE));
  } catch {
    return undefined;
  }
}

async function rebuild(entry: string, folder: string, isProvided: IsProvided): Promise<Manifest> {
  mkdirSync(dirname(folder), { recursive: true, mode: PRIVATE_DIRECTORY_MODE });
  const draft = mkdtempSync(`${folder}-`);
  try {
    const bundled = await bundle(entry, join(draft, BUNDLE), isProvided);
    const inputs = bundled ?? [entry];
    const manifest = { inputs, stamp: stampOf(inputs), isBundled: bundled !== undefined };
    writeFileSync(join(draft, MANIFEST), JSON.stringify(manifest));
    rmSync(folder, { recursive: true, force: true });
    renameSync(draft, folder);
    return manifest;
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

/** By change time, since a package manager may give every release of a file the same modification time. */
function stampOf(files: readonly string[]): string {
  const changed = files.map((file) => statSync(file, { throwIfNoEntry: false })?.ctimeMs);
  return Bun.hash([VERSION, Bun.revision, ...changed].join()).toString(36);
}

function importMetaOf(path: string, isProvided: IsProvided): object {
  const dir = dirname(path);
  const url = pathToFileURL(path).href;
  const locate = (specifier: string): string =>
    isProvided(specifier) ? specifier : Bun.resolveSync(specifier.replace(/^file:.*/, fileURLToPath), dir);
  return {
    ...{ url, path, filename: path, dir, dirname: dir, env: process.env, require: createRequire(path) },
    resolve: (specifier: string) =>
      (specifier.startsWith(".") ? new URL(specifier, url) : pathToFileURL(Bun.resolveSync(specifier, dir))).href,
    importModule: async (specifier: string | URL, options?: ImportCallOptions) =>
      import(locate(String(specifier)), options),
  };
}
