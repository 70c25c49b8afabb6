// Text without the differences that models cannot see: trailing blanks, typographic signs and compatibility forms.

/** Trailing blanks, or one character beyond ASCII with its accents. */
const FOLDABLE = /((?<![ \t])[ \t]+(?=\n))|\P{M}?\p{M}+|[^\0-\x7f]/gu;
const LOOKALIKES: [RegExp, string][] = [
  [/[\u2018-\u201b]/g, "'"],
  [/[\u201c-\u201f]/g, '"'],
  [/[\u2010-\u2015\u2212]/g, "-"],
];

export interface Span {
  from: number;
  to: number;
}

interface Folded {
  text: string;
  /** Undefined if the span begins or ends inside one character, such as a ligature, and so would take too much. */
  originalOf(span: Span): Span | undefined;
}

export function fold(original: string): Folded {
  /** Spans of the folded text that each stand for `extra` more units of the original. */
  const creases: (Span & { extra: number })[] = [];
  let dropped = 0;
  const text = original.replace(FOLDABLE, (found, trailingBlanks: string | undefined, offset: number) => {
    const plain = trailingBlanks ? "" : plainForm(found);
    const from = offset - dropped;
    const extra = found.length - plain.length;
    if (extra !== 0 || plain.length > 1) creases.push({ from, to: from + plain.length, extra });
    dropped += extra;
    return plain;
  });
  const isInsideCharacter = (at: number): boolean => creases.some(({ from, to }) => from < at && at < to);
  const extraOf = (test: (crease: Span) => boolean): number =>
    Math.sumPrecise(creases.filter(test).map(({ extra }) => extra));
  const originalOf = ({ from, to }: Span): Span | undefined => {
    if (isInsideCharacter(from) || isInsideCharacter(to)) return undefined;
    // Blanks that were dropped at either edge of the span stay outside it.
    return { from: from + extraOf((crease) => crease.to <= from), to: to + extraOf((crease) => crease.from < to) };
  };
  return { text, originalOf };
}

function plainForm(character: string): string {
  return LOOKALIKES.reduce((form, [like, plain]) => form.replace(like, plain), character.normalize("NFKC"));
}
