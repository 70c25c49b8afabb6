// Where graphemes, words and lines begin and end. Offsets count UTF-16 code units.

/** Scripts that put no spaces between their words. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;

let graphemeSegmenter: Intl.Segmenter | undefined;

/** The segmenter takes milliseconds to create, which plain ASCII need never pay. */
function segment(text: string): Intl.Segments {
  graphemeSegmenter ??= new Intl.Segmenter();
  return graphemeSegmenter.segment(text);
}

function isAscii(text: string): boolean {
  return /^[\0-\x7f]*$/.test(text);
}

export function graphemesOf(text: string): string[] {
  return isAscii(text) ? text.split("") : Array.from(segment(text), (part) => part.segment);
}

export function lineStart(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf("\n", offset - 1) + 1;
}

export function lineEnd(text: string, offset: number): number {
  const end = text.indexOf("\n", offset);
  return end < 0 ? text.length : end;
}

export function graphemeBefore(text: string, offset: number): number {
  if (isAscii(text.charAt(offset - 1))) return Math.max(0, offset - 1);
  return segment(text).containing(offset - 1)?.index ?? 0;
}

export function graphemeAfter(text: string, offset: number): number {
  if (isAscii(text.slice(offset, offset + 2))) return Math.min(text.length, offset + 1);
  const part = segment(text).containing(offset);
  return part ? part.index + part.segment.length : text.length;
}

export function wordBefore(text: string, offset: number): number {
  const [edge, start] = crossWord(text, offset, graphemeBefore);
  return start + (dictionaryWords(text.slice(start, edge)).at(-1)?.index ?? 0);
}

export function wordAfter(text: string, offset: number): number {
  const [edge, end] = crossWord(text, offset, graphemeAfter);
  const [first] = dictionaryWords(text.slice(edge, end));
  return first ? edge + first.segment.length : end;
}

/** Steps over any spaces, then over one run of letters or of symbols. Gives the offsets before and after that run. */
function crossWord(text: string, from: number, step: typeof graphemeAfter): [number, number] {
  const kindAhead = (offset: number): string | undefined => {
    const next = step(text, offset);
    return next === offset ? undefined : kindOf(text.slice(Math.min(offset, next), Math.max(offset, next)));
  };
  const skip = (start: number, kind: string | undefined): number => {
    let offset = start;
    while (kind !== undefined && kindAhead(offset) === kind) offset = step(text, offset);
    return offset;
  };
  const edge = skip(from, "space");
  return [edge, skip(edge, kindAhead(edge))];
}

function kindOf(grapheme: string): "space" | "letter" | "symbol" {
  if (/^\s/.test(grapheme)) return "space";
  return /^[\p{L}\p{N}_]/u.test(grapheme) ? "letter" : "symbol";
}

function dictionaryWords(run: string): Intl.SegmentData[] {
  return UNSPACED.test(run) ? [...new Intl.Segmenter(undefined, { granularity: "word" }).segment(run)] : [];
}
