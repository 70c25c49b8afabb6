// Compiles dist/atomic for this machine.

import { compile } from "./scripts/build/compile.ts";

await compile({ outfile: "dist/atomic" });
