import { describe, expect, test } from "bun:test";
import { headerIn, Toolbox } from "./toolbox.ts";

describe("a block", () => {
  test.each([
    ["a.ts", 'export function a() {\n  return "}";\n}\nnext();', 1, 3],
    ["a.ts", "class A {\n  @one()\n  @two\n  m() {\n  }\n  n() {}\n}", 2, 5],
    ["a.ts", "@one\nexport class A {\n}\nnext();", 1, 3],
    ["a.ts", "if (a) {\n  b();\n} else {\n  c();\n}\nnext();", 1, 5],
    ["a.js", "const é = 1; if (é) {\n  b();\n}\nnext();", 1, 3],
    ["a.js", "test('x', () => {\n  /}/.test(`\n}`);\n});\nnext();", 1, 4],
    ["a.js", "const o = {\n  a: {\n    b: 1,\n  },\n  c: 2,\n};", 2, 4],
    ["a.js", "f(\n  () => {\n  '😀' }, // why\n  1,\n);", 2, 3],
    ["a.js", "switch (a) {\n  case 1:\n    b();\n    break;\n  case 2:\n}", 2, 4],
    ["a.tsx", "const a = (\n  <ul>\n    <li>\n      x\n    </li>\n    <li />\n  </ul>\n);", 3, 5],
    ["a.py", "def f():\n    a = 1\n    b = 2\n", 2, 2],
    ["a.py", "def f():\n    if a:\n        b()\n    else:\n        c()\n    d()\n", 2, 5],
    ["a.py", "@cached\ndef f():\n    pass\n\n\ndef g():\n    pass", 1, 3],
    ["a.py", "match a:\n    case 1:\n        b()\n    case 2:\n        c()", 2, 3],
    ["a.rs", "#[test]\nfn a() {\n}\nfn b() {}", 1, 1],
    ["a.rs", "/// doc\nfn a() {\n    '}';\n}\nfn b() {}", 2, 4],
    ["a.go", "package a\nfunc a() {\n\tif b {\n\t}\n\tc()\n}", 3, 4],
    ["a.go", "package a\nfunc a() {\n\tswitch {\n\tcase b:\n\t\tc()\n\n\tcase d:\n\t}\n}", 4, 5],
    ["a.rb", "def a\n  if b\n    c\n  end\n  d\nend", 2, 4],
    ["a.rb", "if a\n  b\n  c\nend", 2, 2],
    ["a.css", "a,\nb {\n  color: red;\n}\nc {}", 1, 4],
    ["a.sh", "for a in b; do\n  echo done\ndone\nnext", 1, 3],
    ["a.c", "int main(void)\n{\n  return '}';\n}\nint b;", 1, 4],
    ["a.cpp", "struct A {\n  int a;\n};\nint b;", 1, 3],
    ["A.java", "class A {\n  @Override\n  void a() {\n  }\n  void b() {}\n}", 2, 4],
    ["a.json", '{\n  "a": [\n    "]"\n  ],\n  "b": 1\n}', 2, 4],
    ["a.cs", "void A()\n{\n  B(); // }\n}\nvoid C() {}", 1, 4],
    ["a.yml", "a:\n  b: 1\n\n  c: 2\n\nd: 3", 1, 4],
    ["a.yml", "steps:\n- a\n- b\nnext: 1", 1, 3],
  ])("in %s, %j, opens on %i and ends on %i", async (name, text, first, last) => {
    using box = new Toolbox({ [name]: text });
    const result = await box.edit(name, `delete block ${first}`);
    expect(result.text).toContain(`delete block ${first} → resolved lines ${first}-${last} (`);
    expect(box.text(name)).toBe(
      text
        .split("\n")
        .toSpliced(first - 1, last - first + 1)
        .join("\n"),
    );
  });

  test.each([
    ["a blank line", "a.ts", "a();\n\nb();\n", 2],
    ["a closer", "a.ts", "if (a) {\n}\n", 2],
    ["a line that starts with a closer", "a.ts", "if (a) {\n} else {\n}\n", 2],
    ["the middle of a string", "a.py", 'a = """\ntext\n"""\n', 2],
    ["a syntax error", "a.ts", "function a() {\n  b(;\n}\n", 1],
    ["a callback whose last line goes on", "a.ts", "later(\n  () => {\n  }, 1000);\n", 2],
    ["the last selector of a rule", "a.css", "a,\nb {\n  c: d;\n}\n", 2],
    ["a bracket in prose", "a.yml", "a:\n  b: sad :(\n  c: 1\nd: glad :)\n", 2],
    ["an unknown language", "a.txt", "a {\n}\n", 1],
  ])("is not guessed at %s", async (_, name, text, line) => {
    using box = new Toolbox({ [name]: text });
    expect((await box.edit(name, `replace block ${line}:\n+x`)).text).toContain("no block opens");
    expect(box.text(name)).toBe(text);
    expect((await box.edit(name, `insert after block ${line}:\n+x`)).text).toContain("Warning");
    expect(box.text(name).split("\n")[line]).toBe("x");
  });

  test("needs only its opener to have been shown, and may not hold another hunk", async () => {
    const text = `function long() {\n${"  step();\n".repeat(30)}}\n`;
    using box = new Toolbox({ "a.ts": text });
    const header = await box.header("a.ts:1-1");
    expect((await box.script(header, "replace block 1:\n+x;\ninsert after 3:\n+y;")).text).toContain(
      "falls within lines 1-32",
    );
    await box.script(header, "replace block 1:\n+x;\ninsert after block 1:\n+y;");
    expect(box.text("a.ts")).toBe("x;\ny;\n");
  });
});

describe("a slip at the edge of a range", () => {
  const CODE = "function a() {\n  one();\n}\nfunction b() {}\n";
  const FIXED = CODE.replace("one", "two");

  test.each([
    ["a repeated closer", "replace 2:\n+  two();\n+}"],
    ["a repeated opener", "replace 2:\n+function a() {\n+  two();"],
    ["a swallowed closer", "replace 2..3:\n+  two();"],
  ])("is repaired and reported when the file would stop parsing: %s", async (_, hunks) => {
    using box = new Toolbox({ "a.ts": CODE });
    const { text } = await box.edit("a.ts", hunks);
    expect(text).toContain("would not have parsed");
    expect(box.text("a.ts")).toBe(FIXED);
    expect((await box.script(headerIn(text), "delete 4")).isError).toBe(false);
  });

  test("repeats on both sides are dropped from JSON", async () => {
    using box = new Toolbox({ "a.json": '{\n  "a": 1\n}\n' });
    await box.edit("a.json", 'replace 2:\n+{\n+  "a": 2\n+}');
    expect(box.text("a.json")).toBe('{\n  "a": 2\n}\n');
  });

  test("a function inserted one line early slides out of the object", async () => {
    using box = new Toolbox({ "a.ts": "const a = {\n  b: 1,\n};\n" });
    await box.edit("a.ts", "insert after 2:\n+export const c = 2;");
    expect(box.text("a.ts")).toBe("const a = {\n  b: 1,\n};\nexport const c = 2;\n");
  });

  test("a member inserted after its block moves inside", async () => {
    using box = new Toolbox({ "a.ts": "const a = {\n  b: 1,\n};\n" });
    await box.edit("a.ts", "insert after block 1:\n+  ...rest,");
    expect(box.text("a.ts")).toBe("const a = {\n  b: 1,\n  ...rest,\n};\n");
  });

  test.each([
    [
      "the literal result parses",
      "a.ts",
      "tick();\nold();\ntock();\n",
      "replace 2:\n+tick();\n+mid();\n+tock();",
      "tick();\ntick();\nmid();\ntock();\ntock();\n",
    ],
    ["no parser can judge it", "a.txt", "{\nold\n}\n", "replace 2:\n+new\n+}", "{\nnew\n}\n}\n"],
    ["the file did not parse before", "a.ts", "{\n{\nold;\n}\n", "replace 3:\n+mid;\n+}", "{\n{\nmid;\n}\n}\n"],
    [
      "another hunk balances it",
      "a.ts",
      "{\none();\ntwo();\n}\n",
      "replace 2:\n+if (x) {\nreplace 3:\n+two();\n+}",
      "{\nif (x) {\ntwo();\n}\n}\n",
    ],
  ])("no row is dropped when %s", async (_, name, before, hunks, after) => {
    using box = new Toolbox({ [name]: before });
    expect((await box.edit(name, hunks)).text).toContain("applied as written");
    expect(box.text(name)).toBe(after);
  });
});
