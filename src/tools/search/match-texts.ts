import { type Pattern, patternArguments, spansLines } from "./pattern.ts";
import { type RipgrepPlace, ripgrep } from "./ripgrep.ts";

type Lines = readonly string[];

export interface Hit {
  line: number;
  /** Where the first match starts, in bytes. */
  column: number;
}

/**
 * The matching lines of each text. ripgrep is given the very text that will be shown, so hits are right
 * in any encoding, in notebooks, and in a file that changed a moment ago.
 */
export async function matchTexts(texts: readonly Lines[], pattern: Pattern, run: RipgrepPlace): Promise<Hit[][]> {
  // One process serves them all, unless a match could run from the end of one text into the next.
  const batches = spansLines(pattern) ? texts.map((lines) => [lines]) : [texts];
  return (await Array.fromAsync(batches, (batch) => matchJoined(batch, pattern, run))).flat();
}

async function matchJoined(texts: readonly Lines[], pattern: Pattern, run: RipgrepPlace): Promise<Hit[][]> {
  const hits = texts.map((): Hit[] => []);
  const input = texts.map((lines) => (lines.length > 0 ? `${lines.join("\n")}\n` : "")).join("");
  const args = ["--column", "--text", "--max-columns=1", ...patternArguments(pattern), "-"];
  let current = 0;
  let linesBefore = 0;
  for await (const rows of ripgrep(args, { ...run, separator: "\n", input })) {
    for (const row of rows) {
      const [number = 0, column = 0] = row.split(":", 2).map(Number);
      while (number > linesBefore + (texts[current]?.length ?? number)) linesBefore += texts[current++]?.length ?? 0;
      hits[current]?.push({ line: number - linesBefore, column });
    }
  }
  return hits;
}
