// The lines that no compaction deletes.

import { estimateTextTokens } from "../../../providers/tokens.ts";
import { type IndexedLine, type Region, sectionsBy } from "./region.ts";

type Lines = readonly IndexedLine[];

/** What a message costs beside its text: its label, and the marker of the gap after it. */
const MESSAGE_OVERHEAD_TOKENS = 8;

/** Every `<keepContext>` span, and as much of the user's text as fits in `userTokens`. */
export function protectLines(region: Region, userTokens: number): Set<number> {
  const spans = sectionsBy(region, "user", "assistant").flatMap(keepContextSpans);
  return new Set([...spans, ...userText(sectionsBy(region, "user"), userTokens)]);
}

/** A span that is not closed runs to the end of its message. */
function keepContextSpans(lines: Lines): number[] {
  let inside = false;
  return lines.flatMap(({ index, text }) => {
    const tag = text.trim().toLowerCase();
    const kept = inside || tag === "<keepcontext>";
    inside = kept && tag !== "</keepcontext>";
    return kept ? [index] : [];
  });
}

/**
 * The first message sets the task and the newest steers it, so they come first; then the rest, from
 * the newest back.
 */
function userText(messages: Lines[], allowance: number): number[] {
  const waiting = [...messages.slice(0, 1), ...messages.slice(1).reverse()].map((lines) => [...lines]);
  const chosen: number[] = [];
  let left = allowance;
  const takeLeading = (lines: IndexedLine[], limit: number): void => {
    let spent = MESSAGE_OVERHEAD_TOKENS;
    let count = 0;
    for (const { text } of lines) {
      if (spent + tokensOf(text) > limit) break;
      spent += tokensOf(text);
      count++;
    }
    for (const { index } of lines.splice(0, count)) chosen.push(index);
    if (count > 0) left -= spent;
  };
  const fitsWhole = (lines: Lines): boolean =>
    lines.reduce((total, { text }) => total + tokensOf(text), MESSAGE_OVERHEAD_TOKENS) <= left;

  for (const lines of waiting.slice(0, 2)) takeLeading(lines, allowance / 2);
  for (const lines of waiting) if (fitsWhole(lines)) takeLeading(lines, left);
  for (const lines of waiting) takeLeading(lines, left);
  return chosen;
}

function tokensOf(line: string): number {
  return estimateTextTokens(`${line}\n`);
}
