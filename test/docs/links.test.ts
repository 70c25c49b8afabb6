import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { ROOT } from "../../scripts/build/root.ts";
import { PAGES, partsOf } from "./manual.ts";

/** As GitHub names a heading. */
const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, "")
    .replaceAll(" ", "-");

function resolves(page, link) {
  const [path, anchor] = link.split("#");
  const target = path ? join(dirname(page), path) : page;
  return existsSync(join(ROOT, target)) && (!anchor || partsOf(target).headings.map(anchorOf).includes(anchor));
}

test.each(PAGES)("every relative link and anchor in %s resolves", (page) => {
  expect(partsOf(page).links.filter((link) => !URL.canParse(link) && !resolves(page, link))).toEqual([]);
});

test("the README links to every page", () => {
  expect(partsOf("README.md").links).toEqual(expect.arrayContaining(PAGES.filter((page) => page.startsWith("docs"))));
});
