// Compiles dist/atomic for this machine.

import { compile } from "./scripts/build/compile.ts";

// The start-up test reads the graph.
await Bun.write("dist/module-graph.json", JSON.stringify(await compile({ outfile: "dist/atomic" })));
