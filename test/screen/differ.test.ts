import { expect, test } from "bun:test";
import { Terminal } from "@xterm/headless";
import * as fc from "fast-check";
import { truncate } from "../../src/render/text/width.ts";
import { Differ } from "../../src/ui/terminal/differ.ts";

const [COLUMNS, HEIGHT, DOCK] = [22, 12, 2];
const frameOf = (rows: string[]) => ({ columns: COLUMNS, rows, scrollingRows: HEIGHT - DOCK, pictures: [] });
const numbered = (first: number) => Array.from({ length: HEIGHT - DOCK }, (_, row) => `row ${first + row}`);

test("an emulator always shows the last frame, through scrolls, edits and rows that are too wide", async () => {
  const row = fc.constantFrom("", "short", "x".repeat(COLUMNS), "漢字".repeat(9), `a${"漢".repeat(20)}`, "\x1b[31mred");
  const step = fc.record({ first: fc.nat(12), edits: fc.array(fc.tuple(fc.nat(HEIGHT - 1), row), { maxLength: 4 }) });
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 2, maxLength: 8 }), async (steps) => {
      const emulator = new Terminal({ cols: COLUMNS, rows: HEIGHT, allowProposedApi: true });
      const differ = new Differ();
      let [rows, output] = [[""], "\x1b[?7l"];
      for (const { first, edits } of steps) {
        rows = [...numbered(first), "editor", "footer"];
        for (const [y, text] of edits) rows[y] = text;
        output += differ.update(frameOf(rows));
      }
      await new Promise<void>((resolve) => emulator.write(output, resolve));
      const shown = rows.map((_, y) => emulator.buffer.active.getLine(y)!.translateToString().trimEnd());
      expect(shown).toEqual(rows.map((text) => Bun.stripANSI(truncate(text, COLUMNS, ""))));
    }),
    { seed: 26, numRuns: 120 },
  );
});

test("a frame writes only the rows that are new, in one synchronized update, and an equal frame nothing", () => {
  const differ = new Differ();
  differ.update(frameOf([...numbered(0), "editor", "footer"]));
  const output = differ.update(frameOf([...numbered(2), "editor", "footer"]));
  expect(output.match(/row \d+|editor|footer/g)).toEqual(["row 10", "row 11"]);
  expect(output).toMatch(/^\x1b\[\?2026h.*\x1b\[\?2026l$/);
  expect(differ.update(frameOf([...numbered(2), "editor", "footer"]))).toBe("");
});
