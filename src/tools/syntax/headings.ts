import { hasExtension } from "./grammars.ts";
import type { Part } from "./part.ts";

const MARKDOWN = "md markdown mdx";
const FENCE = /^\s*(`{3,}|~{3,})/;
const HASH_HEADING = /^ {0,3}(#{1,6})[ \t]+(\S.*)$/;
const UNDERLINE = { markdown: /^(={2,}|-{2,})\s*$/, rst: /^([=\-~^"'`#*+])\1{2,}\s*$/ };

interface Heading {
  name: string;
  line: number;
  level: number;
}

export function hasHeadings(path: string): boolean {
  return hasExtension(path, `${MARKDOWN} rst`);
}

/** The sections of Markdown or reStructuredText. Each runs to the next heading of its own level or a higher one. */
export function headingsOf(path: string, lines: readonly string[]): Part[] {
  const headings = hasExtension(path, MARKDOWN) ? markdownHeadings(lines) : rstHeadings(lines);
  const nextAtLevel: number[] = [];
  return headings
    .toReversed()
    .map(({ name, line, level }): Part => {
      let last = Math.min(lines.length + 1, ...nextAtLevel.slice(0, level + 1).filter(Boolean)) - 1;
      while (last > line && !lines[last - 1]?.trim()) last--;
      nextAtLevel[level] = line;
      return { name, line, range: [line, last] };
    })
    .reverse();
}

function markdownHeadings(lines: readonly string[]): Heading[] {
  const frontMatterEnd = lines[0] === "---" ? lines.indexOf("---", 1) : -1;
  let fence: string | undefined;
  return lines.flatMap((text, index) => {
    const marker = FENCE.exec(text)?.[1];
    if (marker && !fence) fence = marker;
    else if (fence && marker?.startsWith(fence) && text.trim() === marker) fence = undefined;
    if (marker || fence || index <= frontMatterEnd) return [];
    const [, hashes, title = ""] = HASH_HEADING.exec(text) ?? [];
    if (hashes) return { name: title.replace(/ #+\s*$/, "").trim(), line: index + 1, level: hashes.length };
    const underline = /^[^\s|>*-]/.test(text) && UNDERLINE.markdown.exec(lines[index + 1] ?? "")?.[1];
    return underline ? { name: text.trim(), line: index + 1, level: underline.startsWith("=") ? 1 : 2 } : [];
  });
}

/** A style of underline gets its level from the order in which the styles first appear. */
function rstHeadings(lines: readonly string[]): Heading[] {
  const styles: string[] = [];
  return lines.flatMap((text, index) => {
    const sign = UNDERLINE.rst.exec(lines[index + 1] ?? "")?.[1];
    if (!sign || !text.trim() || UNDERLINE.rst.test(text)) return [];
    const style = lines[index - 1] === lines[index + 1] ? `${sign} above too` : sign;
    if (!styles.includes(style)) styles.push(style);
    return { name: text.trim(), line: index + 1, level: styles.indexOf(style) };
  });
}
