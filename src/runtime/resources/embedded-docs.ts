// The manual and the examples, which travel inside the binary and open as atomic://docs/<page>.md.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { envSetting } from "../../platform/environment.ts";
import { UserError } from "../../platform/errors.ts";
import { resolvePath } from "../../platform/paths.ts";
import type { SchemeHandler } from "../../tools/targets/scheme-router.ts";
import { PRODUCT_ROOT } from "./product-root.ts";

const FOLDERS = ["docs", "examples"];

export const docsScheme: SchemeHandler = {
  read(url) {
    const route = url.replace(/^\w+:\/\//, "").replace(/\/$/, "");
    const root = manualRoot();
    const pages = listPages(root);
    const page = pages.find((each) => each === route || each === `${route}.md`);
    if (page) return { kind: "text", text: readFileSync(join(root, page), "utf8") };
    const addresses = (routes: string[]): string => routes.map((each) => `atomic://${each}`).join("\n");
    const below = pages.filter((each) => route === "" || each.startsWith(`${route}/`));
    if (below.length > 0) return { kind: "text", text: addresses(below) };
    throw new UserError(`There is no page ${url}. These exist:\n${addresses(pages)}`);
  },
};

/** A packager may keep the manual elsewhere. */
export function manualRoot(): string {
  const chosen = envSetting("PACKAGE_DIR");
  if (!chosen) return PRODUCT_ROOT;
  const root = resolvePath(chosen, process.cwd());
  if (existsSync(join(root, "docs"))) return root;
  throw new UserError(
    `ATOMIC_PACKAGE_DIR or PI_PACKAGE_DIR names ${root}, which has no docs folder. Correct or unset it.`,
  );
}

function listPages(root: string): string[] {
  return FOLDERS.filter((folder) => existsSync(join(root, folder))).flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true, encoding: "utf8" })
      .filter((name) => /\.(md|tsx?)$/.test(name))
      .map((name) => `${folder}/${name.replaceAll("\\", "/")}`)
      .sort(),
  );
}
