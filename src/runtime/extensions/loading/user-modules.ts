// Importing users' files, and making the runtime forget them so that a reload reads them again.

import { dirname, join } from "node:path";
import { canonicalPath, isInside } from "../../../platform/paths.ts";
import { PRODUCT_ROOT } from "../../resources/product-root.ts";

/** Our own modules are never evaluated twice. */
const OWN_CODE = ["src", "plugins"].map((folder) => join(PRODUCT_ROOT, folder));

export async function importUserModule(path: string, { fresh = false } = {}): Promise<Record<string, unknown>> {
  if (fresh) forgetModules(path);
  return import(canonicalPath(path));
}

/** Runs `work`, and also gives the files that were first evaluated meanwhile. */
export async function withLoadedFiles<Result>(
  work: () => Promise<Result>,
  record: (files: string[]) => void,
): Promise<Result> {
  const before = new Set(Object.keys(require.cache));
  try {
    return await work();
  } finally {
    record(Object.keys(require.cache).filter((file) => !before.has(file)));
  }
}

/** Forgets `entry`, whatever was imported from its folder, and `others`. Libraries stay, since they rarely bear reloading. */
export function forgetModules(entry: string, others: readonly string[] = []): void {
  const folder = dirname(canonicalPath(entry));
  const own = (file: string): boolean => isInside(folder, file) && !file.slice(folder.length).includes("node_modules");
  const files = [...Object.keys(require.cache).filter(own), ...others.filter((file) => !file.includes("node_modules"))];
  for (const file of files) if (!OWN_CODE.some((folder) => isInside(folder, file))) delete require.cache[file];
}
