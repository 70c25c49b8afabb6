// The lines that compaction may delete. Who said a line is data beside it, never inferred from what it says.

import { CHARACTERS_PER_TOKEN } from "../../../providers/tokens.ts";
import { parseHeader } from "../../../tools/hashline/header.ts";
import type { ContextItem } from "../../session/projection.ts";
import { escapeLine, LABELS, type Passage, passagesOf, type Speaker, unescapeLine } from "../../session/transcript.ts";

/** One speaker's part of one message. Lines of the same section share the object. */
interface Section {
  speaker: Speaker;
  entryId: string;
}

export interface TextLine {
  kind: "text";
  text: string;
  section: Section;
  /** Counted from 1 in the section, or in the earlier compaction that the line comes from. */
  number: number;
  /** A later piece of a line that was too long to protect whole. It is joined on again if the piece before survives. */
  continues?: true;
}

export interface IndexedLine {
  index: number;
  text: string;
}

type Line = TextLine | { kind: "gap"; count: number };
export type Region = readonly Line[];

const GAP = /^\(filtered (\d+) lines\)$/;
/** A few sentences, ending at a space where there is one. */
const PIECE = /.{1,400}(?:\s|$)|.{1,400}/gsu;
const SPEAKERS = Object.keys(LABELS).filter((key): key is Speaker => key in LABELS);

/** What goes first: output can be had again, and the user's words cannot. */
export const DELETION_ORDER: readonly Speaker[] = ["result", "context", "calls", "assistant", "summary", "user"];

/** Past `maxTokens`, whole passages become gaps at once, since millions of lines would take gigabytes. */
export function buildRegion(items: readonly ContextItem[], maxTokens = Number.POSITIVE_INFINITY): Region {
  const passages = items.map(({ message }) => passagesOf(message));
  const omitted = oldestBeyond(passages.flat(), maxTokens * CHARACTERS_PER_TOKEN);
  return items.flatMap(({ entry, message }, at) => {
    if (message.role === "compactionSummary" && message.verbatim) return parseRegion(message.summary, entry.id);
    return (passages[at] ?? []).flatMap((passage): Line | Line[] => {
      if (omitted.has(passage)) return { kind: "gap", count: countLines(passage.text) };
      const section = { speaker: passage.speaker, entryId: entry.id };
      return passage.text.split("\n").map((text, index): Line => ({ kind: "text", text, section, number: index + 1 }));
    });
  });
}

function oldestBeyond(passages: readonly Passage[], maxChars: number): Set<Passage> {
  const omitted = new Set<Passage>();
  let excess = passages.reduce((sum, { text }) => sum + text.length, -maxChars);
  for (const speaker of DELETION_ORDER.slice(0, DELETION_ORDER.indexOf("summary"))) {
    for (const passage of passages) {
      if (passage.speaker !== speaker || (speaker === "assistant" && /<keepContext>/i.test(passage.text))) continue;
      if (passage.text.length > excess) break;
      omitted.add(passage);
      excess -= passage.text.length;
    }
  }
  return omitted;
}

function countLines(text: string): number {
  let count = 1;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** Divides each of the user's lines that is over `maxTokens`, or a task written as one paragraph could only go whole. */
export function divideLongUserLines(region: Region, maxTokens: number): Region {
  const isLong = (line: Line): line is TextLine =>
    line.kind === "text" && line.section.speaker === "user" && line.text.length > maxTokens * CHARACTERS_PER_TOKEN;
  if (!region.some(isLong)) return region;
  return region.flatMap((line) => {
    if (!isLong(line)) return line;
    const [opening = "", ...rest] = line.text.match(PIECE) ?? [];
    return [{ ...line, text: opening }, ...rest.map((text): Line => ({ ...line, text, continues: true }))];
  });
}

/** One string for each line: a section's first line bears its label, whichever line that now is. */
export function labelledLines(region: Region): string[] {
  let current: Section | undefined;
  return region.map((line) => {
    if (line.kind === "gap") return gapMarker(line.count);
    const opens = line.section !== current;
    current = line.section;
    return opens ? LABELS[line.section.speaker] + line.text : escapeLine(line.text);
  });
}

export function formatRegion(region: Region): string {
  return labelledLines(region)
    .map((text, index) => {
      const line = region[index];
      if (index === 0) return text;
      if (line?.kind === "text" && line.continues && region[index - 1]?.kind === "text") return line.text;
      return speakerOf(text) ? `\n\n${text}` : `\n${text}`;
    })
    .join("");
}

/** The inverse of `formatRegion`. It also reads Atomic's compactions, whose thinking it leaves out. */
export function parseRegion(text: string, entryId: string): Region {
  const region: Line[] = [];
  const lines = text === "" ? [] : text.split("\n");
  let section: Section = { speaker: "context", entryId };
  for (const [index, line] of lines.entries()) {
    const speaker = speakerOf(line);
    const gap = GAP.exec(line);
    const isSeparator = line === "" && speakerOf(lines[index + 1] ?? "") !== undefined;
    if (speaker) section = { speaker, entryId };
    if (gap) region.push({ kind: "gap", count: Number(gap[1]) });
    else if (!isSeparator && section.speaker !== "thinking") {
      const content = speaker ? line.slice(LABELS[speaker].length) : unescapeLine(line);
      region.push({ kind: "text", text: content, section, number: index + 1 });
    }
  }
  return region;
}

/** The region without the lines at `deleted`, save those that are protected and the file tag above any survivor. */
export function survivors(region: Region, deleted: Iterable<number>, protectedLines: ReadonlySet<number>): Region {
  const gone = new Uint8Array(region.length);
  for (const index of deleted) if (!protectedLines.has(index)) gone[index] = 1;
  spareFileTags(region, gone);

  const kept: Line[] = [];
  let count = 0;
  region.forEach((line, index) => {
    if (line.kind === "gap") count += line.count;
    else if (gone[index]) count++;
    else {
      if (count > 0) kept.push({ kind: "gap", count });
      kept.push(line);
      count = 0;
    }
  });
  if (count > 0) kept.push({ kind: "gap", count });
  return kept;
}

/** About the size of `formatRegion`, without the cost of writing it: this is asked of many candidates. */
export function regionTokens(region: Region): number {
  let current: Section | undefined;
  let characters = 0;
  for (const line of region) {
    characters += 1 + (line.kind === "gap" ? gapMarker(line.count) : line.text).length;
    if (line.kind === "gap" || line.section === current) continue;
    current = line.section;
    characters += 1 + LABELS[current.speaker].length;
  }
  return Math.ceil(characters / CHARACTERS_PER_TOKEN);
}

export function textLines(region: Region): TextLine[] {
  return region.filter((line) => line.kind === "text");
}

/** Each section of these speakers, oldest first, as its lines with their indexes. */
export function sectionsBy(region: Region, ...speakers: Speaker[]): IndexedLine[][] {
  const sections: IndexedLine[][] = [];
  let current: Section | undefined;
  region.forEach((line, index) => {
    if (line.kind === "gap" || !speakers.includes(line.section.speaker)) return;
    if (line.section !== current) sections.push([]);
    current = line.section;
    sections.at(-1)?.push({ index, text: line.text });
  });
  return sections;
}

/** A numbered line of a file is of no use for an edit without the `[path#TAG]` that it was shown under. */
function spareFileTags(region: Region, gone: Uint8Array): void {
  let tag: { index: number; section: Section } | undefined;
  region.forEach((line, index) => {
    if (line.kind === "gap" || line.section.speaker !== "result") return;
    if (line.text[0] === "[" && parseHeader(line.text.trimEnd())) tag = { index, section: line.section };
    else if (!gone[index] && tag?.section === line.section) gone[tag.index] = 0;
  });
}

function gapMarker(count: number): string {
  return `(filtered ${count} lines)`;
}

function speakerOf(line: string): Speaker | undefined {
  return line.startsWith("[") ? SPEAKERS.find((speaker) => line.startsWith(LABELS[speaker])) : undefined;
}
