import { join } from "node:path";

/** Where our own files are: the binary's embedded folder, or the checkout. */
export const PRODUCT_ROOT = Bun.isStandaloneExecutable ? import.meta.dir : join(import.meta.dir, "../../..");
