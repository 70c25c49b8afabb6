// The README and docs/, taken apart by a Markdown parser.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../scripts/build/root.ts";

export const PAGES = ["README.md", "AGENTS.md", "CHANGELOG.md", ...new Bun.Glob("docs/*.md").scanSync(ROOT)].sort();

export function partsOf(page: string) {
  const parts = { headings: [], links: [], blocks: [] };
  Bun.markdown.render(readFileSync(join(ROOT, page), "utf8"), {
    heading: (text) => void parts.headings.push(text),
    link: (text, { href }) => {
      parts.links.push(href);
      return text;
    },
    image: (_text, { src }) => void parts.links.push(src),
    code: (text, meta) => void parts.blocks.push({ page, language: meta?.language, text }),
  });
  return parts;
}

export function blocksIn(...languages: string[]) {
  return PAGES.flatMap((page) => partsOf(page).blocks).filter(({ language }) => languages.includes(language));
}
