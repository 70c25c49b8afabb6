// The launcher runs this in the background, the first time that an installed package starts.

import { renameSync, rmSync } from "node:fs";
import { setPriority } from "node:os";
import { basename, dirname, join } from "node:path";
import { compile } from "./compile.ts";

const [binary = ""] = process.argv.slice(2);
const draft = join(dirname(binary), `${process.pid}-${basename(binary)}`);

setPriority(10);
try {
  await compile({ outfile: draft, isForPackage: true });
  // The launcher runs whatever has the binary's name, so only one that works gets it.
  await Bun.$`${draft} --version`.quiet();
  renameSync(draft, binary);
} finally {
  rmSync(draft, { force: true });
}
