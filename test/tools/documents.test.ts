import { describe, expect, test } from "bun:test";
import { readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { openArchive } from "../../src/tools/archive/open-archive.ts";
import { documentToText } from "../../src/tools/documents/document-text.ts";
import { numberText } from "../../src/tools/documents/office/number-format.ts";
import { ContentCache } from "../../src/tools/files/content-cache.ts";
import { Toolbox } from "./toolbox.ts";

const fixture = (name: string) => readFileSync(join(import.meta.dir, "../fixtures/documents", name));
const archive = (name: string, parts: Record<string, string>, start = Buffer.of()) =>
  Object.entries(parts).reduce(
    (bytes, [member, text]) => Buffer.from(openArchive(name, bytes).with(member, Buffer.from(text))),
    start,
  );
const WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"';
const run = (text: string) => `<w:r><w:t>${text}</w:t></w:r>`;
const word = (body: string, more = {}) => {
  const parts = { "word/document.xml": `<w:document ${WORD}><w:body>${body}</w:body></w:document>`, ...more };
  return documentToText(archive("a.zip", parts, fixture("sample.docx")), "docx", "a.docx");
};
const rtf = (body: string) => documentToText(Buffer.from(`{\\rtf1\\ansi${body}}`), "rtf", "a.rtf");
const MARKS = "Limit 10<sup>6</sup> of H<sub>2</sub>O at ~~20~~15 and [equation, not shown]";

test.each([
  [
    "details.docx",
    [
      MARKS,
      "[header: Draft only]",
      "[Tracked changes are",
      "[comment by Ann: Check this]",
      "5. five\n\n6. six\n\nBetween\n\n7. seven",
      "| Ops | Ann | 10 |\n|  | Bob | 20 |",
      "~~30~~25[hidden: unseen]",
      "A footnote.",
    ],
  ],
  ["details.rtf", [MARKS, "Мир 日本語[comment: Check this] ~~old~~new", "[image]", "Ops \tAnn\t10\t\n\tBob\t20"]],
  ["details.epub", [MARKS, "5.  five", "[image: Logo]"]],
  [
    "details.pptx",
    [
      "10<sup>6</sup> at ~~20~~15 [site](https://example.com/a%20b)\n  inner",
      "[chart, data not shown: Sales]",
      "[image: i.png]",
      "| Wide |  | Hours |",
      "## Slide 2 (hidden)",
    ],
  ],
  [
    "details.pdf",
    [
      "Not shown: pictures",
      "10<sup>6</sup> units\n中文\n日本語\n한국어",
      "[form field town: Lisbon]",
      "[form field spam: Off]",
      "[comment: Check this]",
      "## Page 2\n\n[No text.",
    ],
  ],
  [
    "struck.pdf",
    [
      "The price is ~~20~~15 euros, due now.",
      "We will ~~never ever~~ always deliver within ~~30~~14 days",
      "may run on~~ at all.\nMerged one",
      " On a grid line",
    ],
  ],
  [
    "details.xlsx",
    [
      "| 36:00:00 |",
      "| builtin cjk | 2023-03-15 |",
      "| #DIV/0! |",
      "| 10<sup>6</sup> |",
      "| ~~20~~15 |",
      "| ~~cancelled~~ | true |",
      "| link [comment by Ann: Check this] | [site](https://example.com/a) |",
      "| 22 |  | _x0041_ |",
      "| 23 (hidden) | secret |",
      "[image: Logo]\n\nBoxed words",
      "## Old (hidden)\n\n|  | C | XFD |",
      "| 1048576 |  | stray |",
      "## Graph\n\n[chart, data not shown: Trend]",
    ],
  ],
  ["uncalculated.xlsx", ["| 2 | 3 | [not calculated: =A1*B1] |"]],
])("%s keeps its meaning, and names what is left out", async (name, parts) => {
  using box = new Toolbox({ [name]: fixture(name) });
  const text = await box.read(name);
  for (const part of parts) expect(text).toContain(part);
});

test.each([
  [0.5625, "h:mm AM/PM", "13:30:00"],
  [45000.75, "m/d/yy", "2023-03-15 18:00:00"],
  [0.00104745, "mm:ss.0", "00:01:30.500"],
  [-0.25, "[h]:mm", "-06:00:00"],
  [0.256, "0.0%", "25.6%"],
  [0.256, "0%", "26% (0.256)"],
  [501, "00000", "00501"],
  [3, '0 "days"', "3 days"],
  [1234.567, "#,##0", "1234.567"],
  [-5, "0;[Red]0", "-5"],
  [0.1 + 0.2, "General", "0.3"],
  [7, '0"unclosed', "7"],
])("the cell %p in the format %s is %s", (value, code, text) => {
  expect(numberText(value, code, false)).toBe(text);
});

test("a workbook with macros, namespace prefixes, no cell addresses and the 1904 date system", async () => {
  const parts = {
    "xl/workbook.xml":
      '<workbook xmlns:r="r"><workbookPr date1904="true"/><sheets><sheet name="A" r:id="rId1"/></sheets></workbook>',
    "xl/styles.xml": '<styleSheet><cellXfs><xf numFmtId="14"/></cellXfs></styleSheet>',
    "xl/worksheets/sheet1.xml":
      '<x:worksheet xmlns:x="x"><x:sheetData><x:row/><x:row><x:c/><x:c><x:v>44000</x:v></x:c></x:row></x:sheetData></x:worksheet>',
  };
  using box = new Toolbox({ "a.XLSM": archive("a.zip", parts, fixture("sample.xlsx")) });
  expect(await box.read("a.XLSM")).toBe("## A\n\n|  | B |\n| - | - |\n| 2 | 2024-06-19 |");
});

describe("Word", () => {
  test("fields, ruby and plain equations keep their text", async () => {
    const ruby = `<w:r><w:ruby><w:rt>${run("ひ")}</w:rt><w:rubyBase>${run("日")}</w:rubyBase></w:ruby></w:r>`;
    const equation = '<m:oMath xmlns:m="m"><m:r><m:t> k=47</m:t></m:r></m:oMath>';
    expect(await word(`<w:p><w:fldSimple>${run("3")}</w:fldSimple>${ruby}${equation}</w:p>`)).toBe("3日(ひ) k=47");
  });

  test("a row that starts late, or has a wide cell, stays in its columns", async () => {
    const cell = (text: string, style = "") => `<w:tc><w:tcPr>${style}</w:tcPr><w:p>${run(text)}</w:p></w:tc>`;
    const wide = `<w:tr>${cell("a", '<w:gridSpan w:val="2"/>')}${cell("b")}</w:tr>`;
    const late = `<w:tr><w:trPr><w:gridBefore w:val="2"/></w:trPr>${cell("c")}</w:tr>`;
    expect(await word(`<w:tbl>${wide}${late}</w:tbl>`)).toBe("| a |  | b |\n| - | - | - |\n|  |  | c |");
  });

  test("clauses are numbered by level", async () => {
    const level = (at: number, style: string, text: string) =>
      `<w:lvl w:ilvl="${at}"><w:start w:val="4"/><w:numFmt w:val="${style}"/><w:lvlText w:val="${text}"/></w:lvl>`;
    const scheme = `<w:abstractNum w:abstractNumId="1">${level(0, "upperRoman", "%1")}${level(1, "lowerLetter", "%1(%2)")}</w:abstractNum>`;
    const numbering = `<w:numbering ${WORD}>${scheme}<w:num w:numId="1"><w:abstractNumId w:val="1"/></w:num></w:numbering>`;
    const clause = (at: number) =>
      `<w:p><w:pPr><w:numPr><w:ilvl w:val="${at}"/><w:numId w:val="1"/></w:numPr></w:pPr>${run("x")}</w:p>`;
    const text = await word([0, 1, 1, 0, 1].map(clause).join(""), { "word/numbering.xml": numbering });
    expect(text.split("\n\n")).toEqual(["IV x", "IV(d) x", "IV(e) x", "V x", "V(d) x"]);
  });
});

test("RTF text follows its font's character set", async () => {
  expect(await rtf(String.raw`{\fonttbl{\f0 A;}{\f1\fswiss\fcharset204 B;}}{\f1 \'cc\'e8\'f0}\'e9`)).toBe("Мирé");
});

test("a wide RTF cell shifts no column", async () => {
  const rows = String.raw`\trowd\cellx20\cellx30 a\cell b\cell\row\trowd\cellx10\cellx20\cellx30 c\cell d\cell e\cell\row`;
  expect(await rtf(rows)).toBe("a\t\tb\t\nc\td\te");
});

test("a picture in an EPUB's spine is named, and its fallback is read", async () => {
  const book = archive("a.zip", {
    "META-INF/container.xml": '<container><rootfile full-path="b.opf"/></container>',
    "b.opf":
      '<package><item id="p" href="p.jpg" media-type="image/jpeg" fallback="t"/><item id="t" href="t.xhtml" media-type="application/xhtml+xml"/><itemref idref="p"/></package>',
    "p.jpg": "JFIF",
    "t.xhtml": "<p>A harbour</p>",
  });
  expect(await documentToText(book, "epub", "a.epub")).toBe("[not shown: p.jpg]\n\nA harbour");
});

describe("the cache", () => {
  test.each([
    ["a.rtf", "a.rtf", (text: string) => `{\\rtf1 ${text}}`],
    ["a.tar", "a.tar:b", (text: string) => archive("a.tar", { b: text })],
  ])("never serves an older %s of the same size and date", async (name, path, make) => {
    using box = new Toolbox();
    for (const text of ["one", "two"]) {
      box.put(name, make(text));
      utimesSync(join(box.environment.cwd, name), 1, 1);
      expect(await box.read(path)).toBe(text);
    }
  });

  test("makes a value once, and drops the least recently used to keep its bound", async () => {
    const cache = new ContentCache<string>(10);
    let made = "";
    for (const name of "abacabXXb") {
      await cache.get(name, Buffer.from(name), async () => {
        made += name;
        return { value: name, size: name === "X" ? 11 : 5 };
      });
    }
    expect(made).toBe("abcbXX");
  });
});
