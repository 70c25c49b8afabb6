// Rewrites the files that are made from the source but committed, so that an installed package needs no build step.

import { generatedFiles } from "./generate/files.ts";

for (const [path, contents] of await generatedFiles()) await Bun.write(path, contents);
