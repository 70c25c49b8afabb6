import { join } from "node:path";
import { isInside } from "../../platform/paths.ts";

/** Where our own files are: the binary's embedded folder, or the checkout. */
export const PRODUCT_ROOT = Bun.isStandaloneExecutable ? import.meta.dir : join(import.meta.dir, "../../..");

const CODE_FOLDERS = Bun.isStandaloneExecutable ? ["."] : ["src", "plugins", "node_modules"];

/** Whether a module is part of the product, as opposed to a user's. */
export function isOwnCode(file: string): boolean {
  return CODE_FOLDERS.some((folder) => isInside(join(PRODUCT_ROOT, folder), file));
}
