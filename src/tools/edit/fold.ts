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

/** A span of the folded text that stands for `extra` more units of the original. */
interface Crease extends Span {
  extra: number;
}

export interface Folded {
  text: string;
  /** Undefined if the span begins or ends inside one character, such as a ligature, and so would take too much. */
  originalOf(span: Span): Span | undefined;
}

export function fold(original: string): Folded {
  const creases: Crease[] = [];
  let dropped = 0;
  const text = original.replace(FOLDABLE, (found, trailingBlanks: string | undefined, offset: number) => {
    const plain = trailingBlanks ? "" : plainForm(found);
    const from = offset - dropped;
    const extra = found.length - plain.length;
    if (extra !== 0 || plain.length > 1) creases.push({ from, to: from + plain.length, extra });
    dropped += extra;
    return plain;
  });
  return { text, originalOf: (span) => unfold(span, creases) };
}

function plainForm(character: string): string {
  return LOOKALIKES.reduce((form, [like, plain]) => form.replace(like, plain), character.normalize("NFKC"));
}

/** Blanks that were dropped at either edge of the span stay outside it. */
function unfold({ from, to }: Span, creases: readonly Crease[]): Span | undefined {
  const splitsCharacter = (at: number): boolean => creases.some((crease) => crease.from < at && at < crease.to);
  if (splitsCharacter(from) || splitsCharacter(to)) return undefined;
  const extraOf = (some: Crease[]): number => some.reduce((total, { extra }) => total + extra, 0);
  return {
    from: from + extraOf(creases.filter((crease) => crease.to <= from)),
    to: to + extraOf(creases.filter((crease) => crease.from < to)),
  };
}
