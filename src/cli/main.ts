import { VERSION } from "../platform/product.ts";

process.stdout.write(`${VERSION}\n`);
