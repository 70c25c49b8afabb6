// bun build.ts                        compiles dist/atomic for this machine
// bun build.ts --release [target...]  writes a release's files to dist/release

import { parseArgs } from "node:util";
import { compile } from "./scripts/build/compile.ts";
import { buildRelease } from "./scripts/release/build-release.ts";

const { values, positionals } = parseArgs({ options: { release: { type: "boolean" } }, allowPositionals: true });

if (values.release) {
  await buildRelease("dist/release", positionals);
} else {
  // The start-up test reads the graph.
  await Bun.write("dist/module-graph.json", JSON.stringify(await compile({ outfile: "dist/atomic" })));
}
