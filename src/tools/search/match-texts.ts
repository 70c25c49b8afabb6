import { type Pattern, patternArguments } from "./pattern.ts";
import { type RipgrepRun, ripgrep } from "./ripgrep.ts";

/**
 * The numbers of the matching lines of each text. ripgrep is given the very text that will be shown, so hits are right
 * in any encoding, in notebooks, and in a file that changed a moment ago.
 */
export async function matchTexts(
  texts: readonly (readonly string[])[],
  pattern: Pattern,
  run: Pick<RipgrepRun, "cwd" | "signal">,
): Promise<number[][]> {
  const hits = texts.map((): number[] => []);
  const input = texts.map((lines) => (lines.length > 0 ? `${lines.join("\n")}\n` : "")).join("");
  const args = ["--line-number", "--text", "--max-columns=1", ...patternArguments(pattern), "-"];
  let current = 0;
  let linesBefore = 0;
  for await (const rows of ripgrep(args, { ...run, separator: "\n", input })) {
    for (const row of rows) {
      const number = Number.parseInt(row, 10);
      while (number > linesBefore + (texts[current]?.length ?? number)) linesBefore += texts[current++]?.length ?? 0;
      hits[current]?.push(number - linesBefore);
    }
  }
  return hits;
}
