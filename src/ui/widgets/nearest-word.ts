/** The word that `typed` is most likely a typo of: one edit away, or two if it is long. */
export function nearestWord(typed: string, words: readonly string[]): string | undefined {
  const allowed = typed.length > 5 ? [0, 1, 2] : [0, 1];
  return allowed.flatMap((edits) => words.filter((word) => isWithin(typed.toLowerCase(), word, edits)))[0];
}

/** An edit adds, drops or changes a letter, or swaps two neighbours. */
function isWithin(a: string, b: string, edits: number): boolean {
  if (a === "" || b === "") return a.length + b.length <= edits;
  if (a[0] === b[0]) return isWithin(a.slice(1), b.slice(1), edits);
  const skipping = (inA: number, inB: number): boolean => edits > 0 && isWithin(a.slice(inA), b.slice(inB), edits - 1);
  return skipping(1, 0) || skipping(0, 1) || skipping(1, 1) || (a[0] === b[1] && a[1] === b[0] && skipping(2, 2));
}
