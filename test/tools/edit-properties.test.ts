// Random files and scripts, against a reference that is too plain to be wrong.

import { expect, test } from "bun:test";
import { applyPatch } from "diff";
import * as fc from "fast-check";
import { UserError } from "../../src/platform/errors.ts";
import { replaceInBytes } from "../../src/tools/edit/replace-bytes.ts";
import { rebaseOverDrift } from "../../src/tools/hashline/rebase.ts";
import { parseScript } from "../../src/tools/hashline/script.ts";
import { diffLines } from "../../src/tools/text/line-diff.ts";
import { Toolbox } from "./toolbox.ts";

const RUNS = { seed: 20_270_101, numRuns: 150 };

const ENCODINGS = {
  utf8: (text: string) => Buffer.from(text),
  bom: (text: string) => Buffer.from(`\ufeff${text}`),
  latin1: (text: string) => Buffer.from(text, "latin1"),
  utf16le: (text: string) => Buffer.from(`\ufeff${text}`, "utf16le"),
  utf16be: (text: string) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
};

const oldText = fc.constantFrom("a", "b", "}", "  x = 1;", "café", "tab\t ", "+plus", "", "[a#0000]");
const newText = fc.constantFrom("new", "  new();", "-new", "delete 1..2", "*** End Patch", "1:new", " ");
const rows = fc.array(newText, { minLength: 1, maxLength: 3 });
const maybeRows = fc.option(rows, { nil: undefined, freq: 2 });

/** Stretches of lines, each with what the script does to it, so that no two hunks can overlap. */
const plan = fc.record({
  stretches: fc.array(
    fc.record({
      lines: fc.array(fc.record({ text: oldText, ending: fc.constantFrom("\n", "\r\n") }), {
        minLength: 1,
        maxLength: 3,
      }),
      before: maybeRows,
      instead: fc.oneof(fc.constant(undefined), fc.constant([]), rows),
      after: maybeRows,
    }),
    { minLength: 1, maxLength: 6 },
  ),
  head: maybeRows,
  tail: rows,
  endsWithNewline: fc.boolean(),
  encoding: fc.constantFrom(...(Object.keys(ENCODINGS) as (keyof typeof ENCODINGS)[])),
  shuffle: fc.array(fc.nat(), { minLength: 20, maxLength: 20 }),
});
type Plan = typeof plan extends fc.Arbitrary<infer T> ? T : never;

function reference({ stretches, head, tail, endsWithNewline, encoding, shuffle }: Plan) {
  const lines = stretches.flatMap((stretch) => stretch.lines);
  const last = lines.at(-1)!;
  const isUnended = !endsWithNewline && last.text !== "";
  const endingOf = (line: typeof last) => (isUnended && line === last ? (lines.at(-2)?.ending ?? "\n") : line.ending);
  const fileOf = (parts: string[]) =>
    ENCODINGS[encoding](isUnended ? parts.join("").replace(/\r?\n$/, "") : parts.join(""));

  const hunks: string[] = [];
  const result: string[] = [];
  const put = (header: string, added: string[] | undefined, neighbours: typeof lines) => {
    if (!added) return;
    hunks.push([header, ...added.map((row) => `+${row}`)].join("\n"));
    result.push(...added.map((row, index) => row + endingOf(neighbours[index] ?? neighbours.at(-1)!)));
  };
  put("insert head:", head, lines.slice(0, 1));
  let first = 1;
  for (const { lines: own, before, instead, after } of stretches) {
    const end = first + own.length - 1;
    put(`insert before ${first}:`, before, own.slice(0, 1));
    put(instead?.length ? `replace ${first}..${end}:` : `delete ${first}..${end}`, instead, own);
    if (!instead) result.push(...own.map((line) => line.text + endingOf(line)));
    put(`insert after ${end}:`, after, own.slice(-1));
    first = end + 1;
  }
  put("insert tail:", tail, [last]);
  const shuffled = hunks.map((hunk, index) => ({ hunk, key: shuffle[index]! })).sort((a, b) => a.key - b.key);
  return {
    before: fileOf(lines.map((line) => line.text + endingOf(line))),
    after: fileOf(result),
    hunks: shuffled.map(({ hunk }) => hunk),
    lines,
  };
}

test("any valid script gives what the reference gives, byte for byte, and a patch that says so", async () => {
  using box = new Toolbox();
  await fc.assert(
    fc.asyncProperty(plan, async (chosen) => {
      const { before, after, hunks } = reference(chosen);
      box.put("f.txt", before);
      const shownBefore = await box.read("f.txt:raw");
      const result = await box.edit("f.txt", hunks.join("\n"));
      expect(box.bytes("f.txt").toString("latin1")).toBe(after.toString("latin1"));
      if (chosen.encoding !== "utf8" || shownBefore === "") return;
      const withLf = (bytes: Buffer) => bytes.toString().replaceAll("\r\n", "\n");
      expect(applyPatch(withLf(before), result.details.patch)).toBe(withLf(after));
    }),
    { ...RUNS, numRuns: 300 },
  );
});

test("a script with one bad hunk, anywhere, changes no file", async () => {
  const spoilers = fc.constantFrom(
    "delete 999",
    "replace 1..1:",
    "delete 2..1",
    "-old",
    "@@ -1 +1 @@",
    "delete 1\ndelete 1",
    "replace 1:\n+a\nb",
    "insert sideways 1:\n+a",
    "[f.txt#ZZZZ]",
  );
  using box = new Toolbox({ "other.txt": "a\n" });
  const other = `${await box.header("other.txt")}\ndelete 1`;
  await fc.assert(
    fc.asyncProperty(plan, spoilers, fc.nat(), async (chosen, spoiler, position) => {
      const { before, hunks } = reference(chosen);
      box.put("f.txt", before);
      const result = await box.script(
        other,
        await box.header("f.txt"),
        ...hunks.toSpliced(position % hunks.length, 0, spoiler),
      );
      expect([result.isError, box.bytes("f.txt"), box.text("other.txt")]).toEqual([true, before, "a\n"]);
    }),
    RUNS,
  );
});

test("a stale edit changes the very line that was meant, or nothing", async () => {
  const fate = fc.constantFrom("kept", "kept", "kept", "changed", "deleted", "preceded");
  using box = new Toolbox();
  await fc.assert(
    fc.asyncProperty(fc.array(fate, { minLength: 1, maxLength: 12 }), fc.nat(), async (fates, pick) => {
      const target = pick % fates.length;
      const theirs = fates
        .map(
          (kind, n) =>
            ({ kept: `line ${n}\n`, changed: `other ${n}\n`, deleted: "", preceded: `new ${n}\nline ${n}\n` })[kind],
        )
        .join("");
      box.put("f.txt", fates.map((_, n) => `line ${n}\n`).join(""));
      const { isError } = await box.edit("f.txt", `replace ${target + 1}:\n+mine`, theirs);
      expect(isError).toBe(["changed", "deleted"].includes(fates[target]!));
      expect(box.text("f.txt")).toBe(theirs.replace(`line ${target}\n`, "mine\n"));
    }),
    RUNS,
  );
});

test("among lines that repeat, a stale edit never lands on a twin of its target", () => {
  const functions = (prefix: string, count: number) =>
    Array.from({ length: count }, (_, n) => [
      `${prefix}${n}() {`,
      "  setUp();",
      `  ${prefix}Body${n};`,
      "}",
      "",
    ]).flat();
  const old = functions("old", 4);
  const place = fc.nat(old.length - 1);
  fc.assert(
    fc.property(place, place, fc.nat(8), fc.nat(2), (target, start, removed, added) => {
      const rows = functions("new", added);
      const live = old.toSpliced(start, removed, ...rows);
      const moved = rebaseOverDrift(
        { name: "f.js", old, live },
        diffLines(old, live),
      )({ start: target, removed: 1, rows: ["mine"] });
      if (moved === undefined) return;
      expect(target < start || target >= start + removed).toBe(true);
      expect(moved).toBe(target < start ? target : target + live.length - old.length);
    }),
    { ...RUNS, numRuns: 3_000 },
  );
});

test("a folded match takes exactly the characters that it stands for", () => {
  const pair = fc.constantFrom(
    ["a", "a"],
    ["\ufb01", "fi"],
    ["e\u0301", "é"],
    ["’", "'"],
    [". \t\n", ".\n"],
    ["😀", "😀"],
  );
  const pairs = fc.array(pair, { maxLength: 5 });
  fc.assert(
    fc.property(fc.tuple(pairs, pairs, pairs), (parts) => {
      const [left, middle, right] = parts.map((part) => part.map(([stored]) => stored).join(""));
      const oldText = `"${parts[1].map(([, typed]) => typed).join("")}"`;
      const { bytes } = replaceInBytes(Buffer.from(`${left}“${middle}”${right}`), [{ oldText, newText: "X" }], "f");
      expect(Buffer.from(bytes).toString()).toBe(`${left}X${right}`);
    }),
    { ...RUNS, numRuns: 500 },
  );
});

test("replacing text gives what String.replace gives", () => {
  const piece = fc.array(fc.constantFrom("a", "\n", " ", "é"), { maxLength: 4 }).map((parts) => parts.join(""));
  const segment = fc.record({ kept: piece, left: piece, right: piece, newText: piece });
  fc.assert(
    fc.property(
      fc.array(segment, { minLength: 1, maxLength: 4 }),
      piece,
      fc.constantFrom("\n", "\r\n"),
      (segments, end, ending) => {
        const edits = segments.map(({ left, right, newText }, n) => ({ oldText: `${left}<${n}>${right}`, newText }));
        const text = (middle: (n: number) => string) =>
          `top\n${segments.map(({ kept }, n) => kept + middle(n)).join("")}${end}`.replaceAll("\n", ending);
        const { bytes } = replaceInBytes(Buffer.from(text((n) => edits[n]!.oldText)), edits.toReversed(), "f");
        expect(Buffer.from(bytes).toString()).toBe(text((n) => edits[n]!.newText));
      },
    ),
    { ...RUNS, numRuns: 1_000 },
  );
});

test("the parser answers any text with sections or with advice", () => {
  const line = fc.oneof(
    fc.string(),
    fc.constantFrom("[a#0000]", "replace 1..2:", "delete 3", "insert tail", "+x", "", "*** End Patch", "# c"),
  );
  fc.assert(
    fc.property(fc.array(line, { maxLength: 8 }), (lines) => {
      try {
        expect(parseScript(["[a#0000]", ...lines].join("\n")).sections.every(({ hunks }) => hunks.length > 0)).toBe(
          true,
        );
      } catch (error) {
        expect(error).toBeInstanceOf(UserError);
      }
    }),
    { ...RUNS, numRuns: 1_000 },
  );
});
