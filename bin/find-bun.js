import { readFileSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

/** What a blocked install script leaves in the program's place is a tiny stub. */
const STUB_MAX_BYTES = 1_000_000;

const isProgram = (path) => (statSync(path, { throwIfNoEntry: false })?.size ?? 0) > STUB_MAX_BYTES;

/** The Bun that this package depends on. Its install script moves it out of its platform's package, unless blocked. */
export function findBun() {
  const manifest = createRequire(import.meta.url).resolve("bun/package.json");
  const moved = join(dirname(manifest), "bin/bun.exe");
  if (isProgram(moved)) return moved;

  const folders = createRequire(manifest).resolve.paths("any-package");
  const program = process.platform === "win32" ? "bun.exe" : "bun";
  return Object.keys(JSON.parse(readFileSync(manifest, "utf8")).optionalDependencies)
    .filter(fitsLibc())
    .flatMap((name) => folders.map((folder) => join(folder, name, "bin", program)))
    .find(isProgram);
}

/** Some package managers install the packages for both of Linux's C libraries. */
function fitsLibc() {
  const isMusl = process.platform === "linux" && !process.report.getReport().header.glibcVersionRuntime;
  return (name) => name.endsWith("-musl") === isMusl;
}
