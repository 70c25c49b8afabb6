// Regenerates the embedded model catalogue: bun scripts/catalog.ts [models.dev's api.json, as a file or an address]

import { join } from "node:path";
import { toListing } from "../src/providers/catalog/models-dev.ts";

const [source = process.env.ATOMIC_CATALOG_URL ?? "https://models.dev/api.json"] = Bun.argv.slice(2);
const data: unknown = await (/^https?:/.test(source) ? await fetch(source) : Bun.file(source)).json();
const lines = toListing(data);
if (!lines) throw new Error(`${source} lists no model of any of our providers`);

const header =
  "# Made by scripts/catalog.ts from models.dev. MIT licence, Copyright (c) 2025 models.dev: see snapshot.LICENSE.";
await Bun.write(join(import.meta.dir, "../src/providers/catalog/snapshot.generated.txt"), `${header}${lines}\n`);
console.log(`${lines.split("\n").length - 1} models`);
