// A reference link, `[text][label]`, has its address on a line of its own, usually in a later section.

import type { Section } from "./sections.ts";

const DEFINITION = /^ {0,3}\[([^[\]\n]{1,200})\]:[ \t]+(<?https?:\/\/\S+)/;
const LABEL = /\[([^[\]\n]{1,200})\](?![(:])/g;

/** The link definitions that a text has made so far. */
export class References {
  readonly #addresses = new Map<string, string>();

  /** The label that a line defines, if it is a new one. The first definition of a label stands. */
  learn(line: string): string | undefined {
    const [, written, address] = DEFINITION.exec(line) ?? [];
    const label = written?.toLowerCase();
    if (!label || !address || this.#addresses.has(label)) return undefined;
    this.#addresses.set(label, address);
    return label;
  }

  /** The definitions that a section uses, as Markdown to put after it. */
  definitionsFor(section: Section): string {
    const known = [...labelsIn(section)].filter((label) => this.#addresses.has(label));
    return known.map((label) => `\n[${label}]: ${this.#addresses.get(label)}`).join("");
  }
}

/** Whatever in a section may be the label of a link. */
export function labelsIn({ fence, text }: Section): Set<string> {
  return new Set(fence ? [] : text.matchAll(LABEL).map(([, label = ""]) => label.toLowerCase()));
}
