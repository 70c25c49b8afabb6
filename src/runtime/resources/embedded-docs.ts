// The manual and the examples, which travel inside the binary and open as atomic://docs/<page>.md.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../platform/errors.ts";
import type { SchemeHandler } from "../../tools/targets/scheme-router.ts";
import { PRODUCT_ROOT } from "./product-root.ts";

const FOLDERS = ["docs", "examples"];

export const manualScheme: SchemeHandler = {
  read(url) {
    const route = url.replace(/^\w+:\/\//, "").replace(/\/$/, "");
    const pages = listPages();
    const page = pages.find((each) => each === route || each === `${route}.md`);
    if (page) return { kind: "text", text: readFileSync(join(PRODUCT_ROOT, page), "utf8") };
    const addresses = (routes: string[]): string => routes.map((each) => `atomic://${each}`).join("\n");
    const below = pages.filter((each) => route === "" || each.startsWith(`${route}/`));
    if (below.length > 0) return { kind: "text", text: addresses(below) };
    throw new UserError(`There is no page ${url}. These exist:\n${addresses(pages)}`);
  },
};

function listPages(): string[] {
  return FOLDERS.flatMap((folder) =>
    readdirSync(join(PRODUCT_ROOT, folder), { recursive: true, encoding: "utf8" })
      .filter((name) => /\.(md|tsx?)$/.test(name))
      .map((name) => `${folder}/${name.replaceAll("\\", "/")}`)
      .sort(),
  );
}
