import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { formatCount, formatDuration } from "../../src/render/format.ts";
import { sanitize, sanitizeOutput, sanitizeStyledRow, showControls } from "../../src/render/sanitize.ts";
import { alignTabs, tabsAsSpaces } from "../../src/render/text/tabs.ts";
import { sliceColumns, textWidth, truncate } from "../../src/render/text/width.ts";
import { wrap, wrapLines } from "../../src/render/text/wrap.ts";

const runs = { seed: 4, numRuns: 400 };
const madeOf = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units), maxLength: 60, size: "max" });
const hostile = madeOf(..."\x1b\x07\r\n\t\0\x9b\x9d\x90\x7f[]_P\\;8m2aé", "\ud800", "\u202e", "\x1b]8;;", "\x1b[1");
const wide = madeOf("a", "word", " ", "  ", "漢", "😀", "👩‍💻", "e\u0301", "🇳🇴", "\x1b[38;2;1;2;3m", "\x1b[39m");

describe("the sanitiser", () => {
  test("leaves no control character but the line feed, whatever it is given", () => {
    fc.assert(
      fc.property(hostile, (text) => {
        for (const clean of [sanitize(text), alignTabs(sanitizeOutput(text)), showControls(text)]) {
          expect(clean).not.toMatch(/[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]/);
          expect(clean.isWellFormed()).toBe(true);
        }
      }),
      runs,
    );
  });

  test("lets an extension's row keep colours and links, and nothing else", () => {
    expect(sanitizeStyledRow("\x1b[31mred\x1b[2J\x1b]2;title\x07\x1b]8;;https://a.example\x07link\n")).toBe(
      "\x1b[31mred\x1b]8;;https://a.example\x07link",
    );
    fc.assert(
      fc.property(hostile, (text) => {
        const rest = sanitizeStyledRow(text).replace(/\x1b\[[\d;:]*m|\x1b\]8;[^\x00-\x1f]*(\x07|\x1b\\)/g, "");
        expect(rest).not.toMatch(/[\x00-\x1f\x7f-\x9f]/);
      }),
      runs,
    );
  });

  test("removes whole sequences, but one left open hides nothing", () => {
    expect(sanitize("a\x1b]52;c;aGk=\x07b\x1b[1;1Hc\x1bPq#0\x1b\\d")).toBe("abcd");
    expect(sanitize("a\x1b]2;open\nstill here")).toBe("a2;open\nstill here");
  });

  test("shows a progress bar as it was last drawn, and a command with nothing hidden", () => {
    expect(sanitizeOutput("10%\r50%\r100%\r\x1b[K\r\ndone\r\n")).toBe("100%\ndone\n");
    expect(showControls("echo \x1b]0;$(rm x)\x07\rls")).toBe("echo ␛]0;$(rm x)␇␍ls");
  });
});

describe("wrapping and cutting", () => {
  test("no row is too wide, and the joints give the text back", () => {
    fc.assert(
      fc.property(wide, fc.integer({ min: 2, max: 24 }), (text, width) => {
        const lines = wrapLines(text, width);
        for (const line of lines) expect(textWidth(line.text)).toBeLessThanOrEqual(width);
        const joined = lines.map((line) => (line.joint ?? "") + line.text).join("");
        expect(Bun.stripANSI(joined).trimEnd()).toBe(Bun.stripANSI(text).trimEnd());
      }),
      runs,
    );
  });

  test("a true colour is closed at the end of a row and reopened on the next", () => {
    expect(wrap("\x1b[38;2;1;2;3mone two\x1b[39m", 3)).toEqual([
      "\x1b[38;2;1;2;3mone\x1b[39m",
      "\x1b[38;2;1;2;3mtwo\x1b[39m",
    ]);
  });

  test("an accent stays with its letter", () => {
    expect(wrap("abe\u0301cd", 3)).toEqual(["abe\u0301", "cd"]);
  });

  test("cutting never overflows, and the two sides of a cut add up to the whole", () => {
    fc.assert(
      fc.property(wide, fc.nat(30), (text, at) => {
        expect(textWidth(truncate(text, at))).toBeLessThanOrEqual(at);
        expect(textWidth(sliceColumns(text, 0, at)) + textWidth(sliceColumns(text, at))).toBe(textWidth(text));
      }),
      runs,
    );
    expect(sliceColumns("ab日本語", 3, 7)).toBe(" 本 ");
  });
});

test("durations and counts are short", () => {
  expect([400, 12_000, 59_800, 185_000, 3_720_000].map(formatDuration)).toEqual([
    "0.4s",
    "12s",
    "1m 00s",
    "3m 05s",
    "1h 02m",
  ]);
  expect([950, 12_340, 128_000, 999_900, 1_500_000].map(formatCount)).toEqual(["950", "12.3k", "128k", "1M", "1.5M"]);
});

test("the columns that a program made with tabs line up", () => {
  expect(tabsAsSpaces(alignTabs(sanitizeOutput("a\tb\t\tc\n\x1b[1m漢字\x1b[0m\tx")))).toBe(
    "a       b               c\n漢字    x",
  );
});

test("an ellipsis has the colour of the text that it ends", () => {
  expect(truncate("\x1b[31mabcdef\x1b[39m", 4)).toBe("\x1b[31mabc…\x1b[39m");
});
