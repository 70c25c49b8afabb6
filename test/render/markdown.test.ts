import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { parseDiff, renderDiff } from "../../src/render/code/diff.ts";
import { highlightCode, highlightOnDemand } from "../../src/render/code/highlight.ts";
import { renderBlock } from "../../src/render/html/blocks.ts";
import { MarkdownLayout, plainStyle, renderMarkdown } from "../../src/render/markdown/markdown.ts";
import { shownText } from "../../src/render/text/line.ts";
import { textWidth } from "../../src/render/text/width.ts";
import { Theme } from "../../src/render/theme/theme.ts";

const theme = new Theme(undefined, "truecolor");
const plain = (markdown: string, width = 40) =>
  renderMarkdown(markdown, width, theme).map((row) => Bun.stripANSI(row).trimEnd());

describe("Markdown", () => {
  test("headings, emphasis, lists and quotes lose their markup", () => {
    expect(
      plain("# Title\nSome **bold** `Array<T>` <b>\n\n- one\n  - inner\n- [x] done\n\n3. third\n\n> quoted"),
    ).toEqual([
      ...["Title", "", "Some bold Array<T> <b>", ""],
      ...["• one", "  ◦ inner", "☑ done", "", "3. third", "", "▎ quoted"],
    ]);
  });

  test("ranges and Python's special names are not taken for markup", () => {
    expect(plain("10~20 or 30~40 in __init__.py")).toEqual(["10~20 or 30~40 in __init__.py"]);
    expect(plain("~~gone~~ and __two words__")).toEqual(["gone and two words"]);
  });

  test("a fence that names a file is coloured by its extension", () => {
    for (const info of ["src/a.ts", "12:15:src/a.ts", "ts title=a"]) {
      expect(renderMarkdown(`\`\`\`${info}\nconst a`, 40, theme)[0]).toContain(theme.fg("syntaxKeyword", "const"));
    }
  });

  test("code inside a list item stays inside it, and the numbering goes on", () => {
    expect(plain("1. Run:\n   ```sh\n   make\n\n   make test\n   ```\n   Then wait.\n2. Done")).toEqual([
      ...["1. Run:", "", "   │ make", "   │", "   │ make test", "", "   Then wait.", "", "2. Done"],
    ]);
  });

  test("fenced code is coloured, and colouring it moves no word to another row", () => {
    const code = `const text = "${"some words ".repeat(4)}" + call(1, 2); // ${"漢字 and more ".repeat(3)}`;
    expect(renderMarkdown(`\`\`\`ts\n${code}`, 200, theme)[0]).toContain(theme.fg("syntaxKeyword", "const"));
    for (let width = 4; width < 60; width++) {
      for (const line of new MarkdownLayout(width, plainStyle(theme)).append(`\`\`\`ts\n${code}`)) {
        expect(Bun.stripANSI(shownText(line))).toBe(Bun.stripANSI(line.text));
      }
    }
  });

  test("a longer fence holds a shorter one, and CRLF changes nothing", () => {
    const source = "````md\n```js\nx\n```\n````\nafter";
    expect(plain(source)).toEqual(["│ ```js", "│ x", "│ ```", "", "after"]);
    expect(plain(source.replaceAll("\n", "\r\n"))).toEqual(plain(source));
  });

  test("a tab after a list's or a heading's mark is only spacing", () => {
    expect(plain("#\tTitle\n-\tone\n\t-\tinner\ttext")).toEqual(plain("# Title\n- one\n  - inner    text"));
  });

  test.each([
    "| a\t|\tb |\n|---|---|\n| x\t\t| y\t|",
    "- [ ]\ttask",
    "Title\n===\t",
    "#\tHead\t#",
    "line\t\nnext",
    "2024\t12.5\t13\n2025\t1\t2",
  ])("%j is drawn as it is with four spaces for each tab", (text) => {
    expect(plain(text)).toEqual(plain(text.replaceAll("\t", "    ")));
  });

  test("an empty quote draws nothing", () => {
    expect(plain("a\n\n> ")).toEqual(["a"]);
  });

  test("a table is aligned, wraps its widest column, and becomes fields where it cannot fit", () => {
    const table = "| Name | Size | Note |\n|-|-:|-|\n| 漢字 | 7 | a rather long remark |\n| b | 1200 | ok |";
    expect(plain(table)).toEqual([
      "Name   Size   Note",
      "────   ────   ────────────────────",
      "漢字      7   a rather long remark",
      "b      1200   ok",
    ]);
    expect(plain(table, 28).slice(2, 4)).toEqual(["漢字      7   a rather long", "              remark"]);
    expect(plain(table, 14).slice(0, 2)).toEqual(["Name: 漢字", "Size: 7"]);
  });

  test("a link shows where it leads, and only a safe one can be clicked", () => {
    expect(plain("[docs](https://a.example/x) https://b.example", 60)).toEqual([
      "docs (https://a.example/x) https://b.example",
    ]);
    expect(renderMarkdown("[a](https://a.example)", 40, theme)[0]).toContain("\x1b]8;;https://a.example/\x07");
    expect(renderMarkdown("[a](javascript:x) [b](atomic:caret)", 60, theme)[0]).not.toContain("\x1b]8");
  });

  test("a reference link finds its address, before or after it, however the text arrives", () => {
    const source =
      "[b]: https://b.example\n\nSee [it][1] or [B].\n\n- m[i][j] `[1]`\n\nAnd [1][].\n\n[1]: https://a.example\n";
    const rows = [
      ...["[b]: https://b.example", "", "See it (https://a.example) or", "B (https://b.example).", ""],
      ...["• m[i][j] [1]", "", "And 1 (https://a.example).", "", "[1]: https://a.example"],
    ];
    expect(plain(source, 30)).toEqual(rows);
    const layout = new MarkdownLayout(30, plainStyle(theme));
    for (const character of source) layout.append(character);
    expect(layout.append("").map(({ text }) => Bun.stripANSI(text).trimEnd())).toEqual(["", ...rows]);
  });

  test("an entity cannot smuggle in an escape", () => {
    expect(renderMarkdown("&#27;]2;x&#7; [a](<b&#27;>)", 40, new Theme(undefined, "none")).join()).not.toMatch(
      /\x1b\]|\x07/,
    );
  });

  test("nesting without end, and a line without end, are drawn whole", () => {
    expect(plain(`${">".repeat(3000)} deep`, 80).join()).toContain("deep");
    expect(plain("word ".repeat(20_000), 80).join(" ").match(/word/g)).toHaveLength(20_000);
  });

  const pieces = [
    "word ",
    "**b** ",
    "漢",
    "\n",
    "\n\n",
    "- ",
    "1. ",
    "  ",
    "> ",
    "# ",
    "```",
    "```ts\n",
    "|a|b|\n",
    "|-|-|\n",
    "\x1b[2J",
  ];
  const documents = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 60, size: "max" });

  test("streamed in any pieces, it ends as it would have if given whole, and fits the width", () => {
    fc.assert(
      fc.property(documents, fc.integer({ min: 1, max: 9 }), (source, size) => {
        const streamed = new MarkdownLayout(60, plainStyle(theme));
        for (let at = 0; at < source.length; at += size) streamed.append(source.slice(at, at + size));
        const whole = new MarkdownLayout(60, plainStyle(theme)).append(source);
        expect(streamed.append("").map(shownText)).toEqual(whole.map(shownText));
        for (const line of whole) expect(Bun.stripANSI(shownText(line))).toBe(Bun.stripANSI(line.text));
        for (const { text } of whole) expect(textWidth(text)).toBeLessThanOrEqual(60);
      }),
      { seed: 9, numRuns: 150 },
    );
  });

  test.each([
    ["paragraphs", "", "Some text.\n\n"],
    ["one list", "", "- item\n"],
    ["one code block", "```\n", "let x = 1;\n"],
    ["one table", "|a|b|\n|-|-|\n", "|1|2|\n"],
    ["one paragraph", "", "a line\n"],
    ["one line", "", "many words "],
  ])("after a long answer of %s, a new token redraws only the last rows", (_kind, start, unit) => {
    const layout = new MarkdownLayout(80, plainStyle(theme));
    const before = new Set(layout.append(start + unit.repeat(5000)));
    expect(before.size).toBeGreaterThan(600);
    expect(layout.append("x").filter((line) => !before.has(line)).length).toBeLessThan(130);
  });
});

describe("code", () => {
  test("is coloured by token, with each line complete in itself", () => {
    const [first, second] = highlightCode('x = """a <b>\nc"""', "py", theme);
    expect(first).toContain(theme.fg("syntaxString", '"""a <b>'));
    expect(second).toBe(theme.fg("syntaxString", 'c"""'));
    expect(highlightCode("a & b", "no-such-language", theme)).toEqual(["a & b"]);
  });

  test("a changed line is compared with its own old self, though a new line comes between", () => {
    const rows = renderDiff(parseDiff("-1 def f(x):\n+1 @cache\n+2 def f(x, y):"), 30, new Theme(undefined, "none"));
    expect(shownText(rows[2]!)).toContain("def f(x\x1b[7m, y\x1b[27m):");
  });

  test("a diff picks out the words that changed, but not in a line that was rewritten", () => {
    const diff = " 9 same\n-10 const limit = 10;\n-11 old\n+10 const limit = 25;\n+11 wholly new";
    const rows = renderDiff(parseDiff(diff), 30, new Theme(undefined, "none")).map((row) => shownText(row).trimEnd());
    expect(rows).toEqual([
      " 9   same",
      "10 - const limit = \x1b[7m10\x1b[27m;",
      "11 - old",
      "10 + const limit = \x1b[7m25\x1b[27m;",
      "11 + wholly new",
    ]);
  });
});

test("a long file is coloured in parts as it is whole, where comments span lines", () => {
  const lines = Array.from({ length: 120 }, (_, n) => ["/* one", " two */", `const v${n} = "s";`, ""]).flat();
  const colored = highlightOnDemand(lines, "a.ts", theme);
  expect(colored(2)).not.toBe(lines[2]);
  expect(lines.map((_, index) => colored(index))).toEqual(highlightCode(lines.join("\n"), "a.ts", theme));
});

test("code in an exported page keeps its tabs", () => {
  const texts = { markdown: "- a\n  ~~~\n  \tmake\n  ~~~", text: "\tmake", code: "\tmake", diff: "+1 \tmake" };
  for (const [kind, text] of Object.entries(texts))
    expect(renderBlock({ kind, text }, new Set()).source).toContain("\tmake");
});

test("no control character reaches an exported page through a tool's name or an entity", () => {
  const blocks = [{ kind: "markdown", text: "a&#27;c &#x202e;b" }];
  const { source } = renderBlock({ kind: "fold", title: "x\x1b]0;t\x07\u202e", state: "open", blocks }, new Set());
  expect(source).toContain("<b>x</b>");
  expect(source).toContain("a␛c \ufffdb");
});
