import { describe, expect, test } from "bun:test";
import { Projection } from "../../src/runtime/session/projection.ts";
import { numbered, Toolbox } from "./toolbox.ts";

const rows = (text: string) => text.split("\n").slice(1);
const functions = (count: number) =>
  Array.from({ length: count }, (_, n) => `def f${n}():\n${"    pass  # a line of some length\n".repeat(9)}`).join("");

describe("reading by name", () => {
  test.each([
    [
      "a.py:Cart.total",
      "class Cart:\n    @cached\n    def total(self):\n        pass\n\n    def clear(self): pass\n",
      [2, 3, 4],
    ],
    ["a.py::Cart::clear", "class Cart:\n    def total(self): pass\n    def clear(self): pass\n", [3]],
    ["a.ts:b,imports", 'import x from "x";\nconst a = 1;\n/** Why. */\nexport const b = () => {\n};\n', [1, 3, 4, 5]],
    ["a.js:adds up,1", 'setUp();\n\ntest("adds up", () => {\n});\ntest("other", () => {});\n', [1, 3, 4]],
    ["a.go:Cart.Total", "package a\nfunc Total() {}\nfunc (c *Cart) Total() {\n}\n", [3, 4]],
    ["a.rs:Cart::new", "fn new() {}\nimpl Cart {\n    #[inline]\n    fn new() {}\n}\n", [3, 4]],
    ["a.c:main", "int other(void);\nint *main(void) {\n}\n", [2, 3]],
    [
      "a.md:usage",
      "\ufeff# A\r\n## Usage\r\n```\r\n# no heading\r\n```\r\n### More\r\n\r\n## Next\r\n",
      [2, 3, 4, 5, 6],
    ],
    ["a.rst:Usage", "Title\n=====\nUsage\n-----\ntext\n\nNext\n----\n", [3, 4, 5]],
  ])("%s", async (path, text, numbers) => {
    using box = new Toolbox({ [path.split(":")[0]!]: text });
    expect([...(await box.read(path)).matchAll(/^(\d+):/gm)].map(([, number]) => Number(number))).toEqual(numbers);
  });

  test("an outline gives the lines of each definition, and answers an unknown name too", async () => {
    using box = new Toolbox({ "a.py": "import os\nclass Cart:\n    def total(self):\n        pass\n" });
    const outline = ["1 imports", "2-4 class Cart", "3-4  def total(self)"];
    expect(rows(await box.read("a.py:outline"))).toEqual(outline);
    expect(rows(await box.read("a.py:sum"))).toEqual(["[Nothing is named sum. The outline:]", ...outline]);
  });

  test("long code comes as an outline, but whole by its lines and to a program", async () => {
    using box = new Toolbox({ "a.py": functions(100) });
    expect(await box.read("a.py")).toEndWith("or all with a.py:1-1000]");
    expect((await box.write("a.py", "x = 1\n")).isError).toBe(true);
    expect(rows((await box.call("read", { path: "a.py" }, { isForProgram: true })).text)).toHaveLength(1_000);
    expect(rows(await box.read("a.py:1-1000"))).toHaveLength(1_000);
  });
});

describe("lines that are in the context", () => {
  async function readInto(box: Toolbox, path: string) {
    const { content, text } = await box.call("read", { path });
    box.context.push({ role: "toolResult", toolCallId: "1", toolName: "read", content, isError: false, timestamp: 0 });
    return text;
  }

  test("are named, and not sent again", async () => {
    using box = new Toolbox({ f: numbered(22), g: numbered(22) });
    await readInto(box, "f:2-21");
    expect(rows(await readInto(box, "f"))).toEqual([
      "1:line 1",
      "[Lines 2-21: unchanged, as shown earlier.]",
      "22:line 22",
    ]);
    expect(rows(await box.read("g"))).toHaveLength(22);
  });

  test("are no longer referred to once the result that showed them is dropped", async () => {
    using box = new Toolbox({ f: numbered(20) });
    await readInto(box, "f");
    await readInto(box, "f");
    const entries = box.context.map((message, id) => ({ type: "message", id: `${id}`, message }));
    const drop = { type: "custom", customType: "atomic.prune", data: ["0"] };
    const sent = (branch) => JSON.stringify(new Projection(branch).messages.at(-1));
    expect(sent(entries)).toContain("[Lines 1-20: unchanged, as shown earlier.]");
    expect(sent([...entries, drop])).toContain("[Lines 1-20: no longer in your context.");
  });

  test("are sent again once they have left it", async () => {
    using box = new Toolbox({ f: numbered(20) });
    await readInto(box, "f");
    box.context.length = 0;
    expect(rows(await box.read("f"))).toHaveLength(20);
  });
});

test("a missing path is offered its namesakes", async () => {
  using box = new Toolbox({ "CHANGES.md": "", "src/cli/commands/list_models.ts": "", "src/other.ts": "" });
  expect(await box.read("CHANGELOG.rst")).toEndWith("Did you mean CHANGES.md?");
  expect(await box.read("src/list-models.ts:main")).toEndWith("Did you mean src/cli/commands/list_models.ts?");
  expect((await box.call("search", { pattern: "x", paths: "src/commands" })).text).toEndWith("src/cli/commands/?");
  expect(await box.read("nothing-alike")).toEndWith("Check the path with find.");
});

test("names that look the same are the same, in folders and globs too", async () => {
  using box = new Toolbox({ "e\u0301te\u0301/it\u2019s\u00a09.txt": "pears\n" });
  expect(await box.read("été/it's 9.txt")).toContain("pears");
  expect((await box.call("find", { paths: "**/it's*" })).details.fileCount).toBe(1);
  await box.write("été/new.txt", "new\n");
  expect(box.text("e\u0301te\u0301/new.txt")).toBe("new\n");
});
