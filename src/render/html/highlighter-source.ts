import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** A file of highlight.js, for a page to carry. In the binary, the build puts the files in place of this module. */
export function highlighterSource(path: string): string {
  return readFileSync(join(dirname(Bun.resolveSync("highlight.js/package.json", import.meta.dir)), path), "utf8");
}
