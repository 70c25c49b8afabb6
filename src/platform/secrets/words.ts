// The long words of a text that a program may have made. All output is searched for them, and little of it has any.

export type Span = { start: number; end: number; text: string };
/** Where a secret is in a text, and what it is called. */
export type Finding = { start: number; end: number; name: string };

/** The shortest secret that is known without its name is this long in base64. */
const LONG_WORD = /[^\w+/.=-][\w+/.=-]{11,}/g;
const NOT_ONLY_WORDS = /\d|[A-Z]{2}|=$/;

export function generatedWords(text: string): Span[] {
  const words: Span[] = [];
  // A pattern that starts before the word is not tried again at each of its letters.
  const padded = ` ${text}`;
  for (let match = LONG_WORD.exec(padded); match; match = LONG_WORD.exec(padded)) {
    const word = match[0].slice(1);
    if (NOT_ONLY_WORDS.test(word)) words.push({ start: match.index, end: match.index + word.length, text: word });
  }
  return words;
}
