// The named parts of a text: the definitions of code, and the sections of prose.

import { includesLine } from "../text/line-ranges.ts";
import { grammarOf } from "./grammars.ts";
import { hasHeadings, headingsOf } from "./headings.ts";
import type { Part } from "./part.ts";

/** A larger file is generated or data, and parsing it would take seconds. */
const MAX_PARSED_CHARS = 2 * 1024 ** 2;

export interface Definition extends Part {
  parent: Definition | undefined;
}

export function hasOutline(path: string): boolean {
  return hasHeadings(path) || grammarOf(path) !== undefined;
}

/** In the order of the text, so a definition comes before those inside it. */
export async function outlineOf(path: string, lines: readonly string[]): Promise<Definition[]> {
  const open: Definition[] = [];
  return (await partsOf(path, lines)).map((part) => {
    while (open.length > 0 && !encloses(open.at(-1), part)) open.pop();
    const definition = { ...part, parent: open.at(-1) };
    open.push(definition);
    return definition;
  });
}

function encloses(outer: Part | undefined, inner: Part): boolean {
  return outer !== undefined && outer.line < inner.line && inner.range[1] <= outer.range[1];
}

async function partsOf(path: string, lines: readonly string[]): Promise<Part[]> {
  if (hasHeadings(path)) return headingsOf(path, lines);
  const grammar = grammarOf(path);
  if (!grammar || lines.reduce((sum, line) => sum + line.length + 1, 0) > MAX_PARSED_CHARS) return [];
  return (await import("./definitions.ts")).definitionsOf(grammar, lines);
}

/** A definition of one line says no more than that line, so it does not count. */
export function innermostAt(outline: readonly Definition[], line: number): Definition | undefined {
  return outline.findLast(({ range }) => range[0] < range[1] && includesLine([range], line));
}

export function qualifiedName({ name, parent }: Definition): string {
  return parent ? `${qualifiedName(parent)}.${name}` : name;
}

/** What `wanted` names: the end of a qualified name, or failing that, in any letter case or as a part of a title. */
export function definitionsNamed(outline: readonly Definition[], wanted: string): Definition[] {
  const normalize = (name: string): string =>
    `.${name.replace(/^#+ |\(\)$|[`[\]]/g, "").replaceAll(/::|\.prototype\./g, ".")}`;
  const name = normalize(wanted);
  const lower = name.toLowerCase();
  const tests: ((definition: Definition) => boolean)[] = [
    (definition) => normalize(qualifiedName(definition)) === name,
    (definition) => normalize(qualifiedName(definition)).endsWith(name),
    (definition) => normalize(qualifiedName(definition)).toLowerCase().endsWith(lower),
    ({ name: title }) => title.includes(" ") && title.toLowerCase().includes(lower.slice(1)),
  ];
  for (const test of tests) {
    const found = outline.filter(test);
    if (found.length > 0) return found;
  }
  return [];
}
