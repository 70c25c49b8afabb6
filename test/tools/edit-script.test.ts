import { describe, expect, test } from "bun:test";
import { headerIn, numbered, Toolbox } from "./toolbox.ts";

const ABC = "a\nb\nc\n";

describe("tags", () => {
  test.each([
    ["", "5D05"],
    ["a", "7456"],
    ["a\n", "9585"],
    ["a \t\n", "9585"],
    ["é\n", "1941"],
    ["\ufeffa\r\n", "9585"],
  ])("%j is tagged %s", async (text, tag) => {
    using box = new Toolbox({ "f.txt": text });
    expect(await box.header("f.txt")).toBe(`[f.txt#${tag}]`);
  });

  test("two texts of one file never share a tag, so a refused edit is refused again", async () => {
    using box = new Toolbox({ "a.py": "x = 267\n" });
    const header = await box.header("a.py");
    box.put("a.py", "x = 315\n");
    for (const _ of [1, 2]) expect((await box.script(header, "replace 1:", "+x = 0")).isError).toBe(true);
    expect([header, await box.header("a.py")]).toEqual(["[a.py#9558]", "[a.py#9559]"]);
    expect(box.text("a.py")).toBe("x = 315\n");
  });

  test("an invented tag is refused even for head and tail, with a tag that works", async () => {
    using box = new Toolbox({ "f.txt": "a\n" });
    const refusal = await box.script("[f.txt#9585]", "insert tail:", "+b");
    expect(refusal.text).toContain("not a tag that this session gave");
    expect(box.text("f.txt")).toBe("a\n");
    await box.script(headerIn(refusal.text), "insert tail:", "+b");
    expect(box.text("f.txt")).toBe("a\nb\n");
  });

  test("a tag outlives a resume while the file is unchanged, and so does what was shown", async () => {
    using box = new Toolbox({ "same.txt": numbered(50), "changed.py": "x = 267\n" });
    const [same, changed] = [await box.header("same.txt:1-2"), await box.header("changed.py")];
    box.put("changed.py", "x = 315\n");
    box.resume();
    expect((await box.script(same, "delete 40")).text).toContain("not been shown");
    expect((await box.script(same, "delete 1")).isError).toBe(false);
    expect((await box.script(changed, "delete 1")).text).toContain("has changed since");
  });

  test("a tag outlives reads of many other files", async () => {
    using box = new Toolbox({ "f.txt": ABC });
    const header = await box.header("f.txt");
    for (let index = 0; index < 60; index++) await box.read(box.put(`other${index}`, `${index}`));
    box.put("f.txt", `top\n${ABC}`);
    await box.script(header, "delete 2");
    expect(box.text("f.txt")).toBe("top\na\nc\n");
  });

  test("every spelling of a path shares one snapshot, and # may be in a name", async () => {
    using box = new Toolbox({ "src/c#/a#1.txt": ABC });
    const tag = (await box.header("./src/../src/c#/a#1.txt")).slice(-5, -1);
    await box.script(`[${box.path("src/c#/a#1.txt")}#${tag}]`, "delete 1");
    expect(box.text("src/c#/a#1.txt")).toBe("b\nc\n");
  });
});

describe("the grammar", () => {
  test.each([
    ["one number", "replace 2:\n+B", "a\nB\nc\n"],
    ["a hyphen", "replace 1-2:\n+B", "B\nc\n"],
    ["an ellipsis", "delete 1…2", "c\n"],
    ["a space", "delete 2 3", "a\n"],
    ["no colon", "insert after 1\n+x", "a\nx\nb\nc\n"],
    ["an indented header", "  replace 2..2:\n+B", "a\nB\nc\n"],
    ["a comment before the first hunk", "# why\ndelete 1", "b\nc\n"],
    ["blank rows, and rows that start with a sign", "replace 2:\n+\n++x\n+-y\n\n", "a\n\n+x\n-y\nc\n"],
    ["CRLF in the script", "replace 2:\r\n+B\r\n", "a\nB\nc\n"],
    ["hunks after an envelope's end", "delete 1\n*** End Patch\n*** Begin Patch\ndelete 3\n*** End Patch", "b\n"],
    ["an abort", "delete 1\n*** Abort\ndelete 3", "b\nc\n"],
    [
      "inserts around a replaced line",
      "insert after 2:\n+3\nreplace 2:\n+2\ninsert before 2:\n+1\ninsert after 2:\n+4\ninsert after 1:\n+0",
      "a\n0\n1\n2\n3\n4\nc\n",
    ],
    [
      "head and tail outermost",
      "insert tail:\n+z\ninsert after 3:\n+y\ninsert before 1:\n+1\ninsert head:\n+0",
      "0\n1\na\nb\nc\ny\nz\n",
    ],
    ["deleting everything", "delete 1..3", ""],
  ])("accepts %s", async (_, hunks, after) => {
    using box = new Toolbox({ "f.txt": ABC });
    expect((await box.edit("f.txt", hunks)).isError).toBe(false);
    expect(box.text("f.txt")).toBe(after);
  });

  test.each([
    "\ufeff\n*** Begin Patch\n[f.txt#TAG]",
    "[*** Update File: f.txt#TAG]",
    '["f.txt"#TAG]',
    "[f.txt#TAG]\ndelete 3\n[f.txt#TAG]",
  ])("accepts the header %j", async (header) => {
    using box = new Toolbox({ "f.txt": ABC });
    const tag = (await box.header("f.txt")).slice(-5, -1).toLowerCase();
    await box.script(header.replaceAll("TAG", tag), "delete 1");
    expect(box.text("f.txt")).toStartWith("b\n");
  });

  test.each([
    ["bare rows", "replace 2:\n\nx\n\n  y\n\n", "a\nx\n\n  y\nc\n"],
    ["bare rows copied from read", "replace 2:\n2:x\n*3:y", "a\nx\ny\nc\n"],
    ["bare rows that are entries of a map", 'replace 2:\n1: "one",\n2: 22', 'a\n1: "one",\n2: 22\nc\n'],
    ["a row that looks like a header", "replace 2:\n+delete 3..3", "a\ndelete 3..3\nc\n"],
  ])("warns of %s", async (_, hunks, after) => {
    using box = new Toolbox({ "f.txt": ABC });
    expect((await box.edit("f.txt", hunks)).text).toContain("Warning");
    expect(box.text("f.txt")).toBe(after);
  });

  test.each([
    ["+x", "needs a hunk above it"],
    ["", "No hunk follows"],
    ["replace 2:\n-b\n+B", "no - rows"],
    ["@@ -1,2 +1,2 @@", "not a unified diff"],
    ["delete 1\n*** Add File: g.txt", "Create one with write"],
    ["delete 1\n*** Move to: g.txt", "move or delete"],
    ["2..3:\n+x", "starts with a verb"],
    ["delete 2..3:", "no colon"],
    ["delete 2\n+x", "takes no rows"],
    ["insert after 1:", "at least one + row"],
    ["replace 1..2:", "To remove lines, use delete"],
    ["replace 0..1:\n+x", "counted from 1"],
    ["delete 99999999999999999999", "too large"],
    ["delete 3..4", "has 3 lines"],
    ["delete 3..2", "backwards"],
    ["delete 1..100001", "100000 lines at most"],
    ["delete 1..2\nreplace 2..3:\n+x", "make the two one hunk"],
    ["replace 1..3:\n+x\ninsert after 1:\n+y", "falls within lines 1-3"],
    ["replace 1:\n+x\ny", "this one does not"],
    ["replace 1:\nx\nreplce 3..3:\ny", "not a hunk header"],
    ["replace 1:\nx\ninsert afer 2:\ny", "not a hunk header"],
    ["replace 1:\nx\nReplace lines 2 to 3:\ny", "not a hunk header"],
    ["replace 1..1: x", "not a hunk header"],
    ["delete 1\n[f.txt#0000]\ndelete 2", "one tag"],
    ["delete 1\n[g.txt]\ndelete 2", "[path#TAG]"],
    ["delete 1\n[missing.txt#0000]\ndelete 1", "does not exist"],
    ["delete 1\n*** End Patch\nThat should do it.", "needs a hunk above it"],
    ["replace 1:\n+\0", "binary"],
    ["replace 1:\n+\ud83d", "surrogate"],
  ])("rejects %j and changes nothing", async (hunks, advice) => {
    using box = new Toolbox({ "f.txt": ABC });
    expect(await box.edit("f.txt", hunks)).toMatchObject({ isError: true, text: expect.stringContaining(advice) });
    expect(box.text("f.txt")).toBe(ABC);
  });
});

describe("the result", () => {
  test.each([
    ["delete 1", "[1 line deleted after 0]\n1:b"],
    ["delete 5..6", "2:b\n3:\n4:\n[2 lines deleted after 4]"],
    ["replace 1:\n+x\n+y\ndelete 2", "[1-2 written]\n[1 line deleted after 2]\n3:\n4:\n5:c"],
    ["insert after 1:\n+x\ndelete 3", "1:a\n[2 written]\n3:b\n[1 line deleted after 3]\n4:\n5:c"],
  ])("of %j is the lines at each join, out to one that is not blank", async (hunks, joins) => {
    using box = new Toolbox({ "f.txt": "a\nb\n\n\nc\nd\n" });
    expect((await box.edit("f.txt", hunks)).text.replace(/.*\n/, "")).toBe(joins);
  });

  test("does not repeat the new rows, which can be edited at once", async () => {
    using box = new Toolbox({ "f.txt": "a\n" });
    const { text } = await box.edit("f.txt", `insert head:\n${numbered(60).replace(/^(?=.)/gm, "+")}`);
    expect(text).toEndWith("]\n[1-60 written]\n61:a");
    expect((await box.script(headerIn(text), "delete 31")).isError).toBe(false);
  });

  test("shows the new numbers, and gives a tag that the next edit can use", async () => {
    using box = new Toolbox({ "f.txt": numbered(30) });
    const first = await box.edit("f.txt", "insert head:\n+top\nreplace 20..21:\n+twenty");
    expect(first.text).toEndWith("]\n[1 written]\n2:line 1\n...\n20:line 19\n[21 written]\n22:line 22");
    expect(first.details).toMatchObject({ firstChangedLine: 1, paths: ["f.txt"] });
    expect(first.details.diff).toContain(" 20 line 19\n-20 line 20\n-21 line 21\n+21 twenty\n 22 line 22");
    expect((await box.script(headerIn(first.text), "delete 11")).isError).toBe(false);
    expect(box.text("f.txt")).not.toContain("line 10\n");
  });

  test("an edit that changes nothing is a notice, then an error the third time or among real ones", async () => {
    using box = new Toolbox({ "f.txt": ABC, "g.txt": ABC });
    const idle = [await box.header("f.txt"), "replace 1:", "+a"];
    const outcomes = [await box.script(...idle), await box.script(...idle), await box.script(...idle)];
    expect(outcomes.map(({ isError }) => isError)).toEqual([false, false, true]);
    expect((await box.script(...idle, await box.header("g.txt"), "delete 1")).isError).toBe(true);
    expect(box.text("g.txt")).toBe(ABC);
  });
});

test("append to needs no read, keeps the file's line ends, and lends no other hunk that freedom", async () => {
  using box = new Toolbox({ "f.txt": "a\r\nb", "g.txt": "one\n" });
  await box.script(
    "append to f.txt:",
    "+c",
    "append to g.txt:",
    "+three",
    await box.header("g.txt"),
    "replace 1:",
    "+two",
  );
  expect([box.text("f.txt"), box.text("g.txt")]).toEqual(["a\r\nb\r\nc", "two\nthree\n"]);
  expect((await box.script("append to f.txt:", "+d", "insert after 1:", "+x")).text).toContain("[path#TAG]");
  expect((await box.write("f.txt", "new\n")).isError).toBe(true);
});

describe("lines that were not shown", () => {
  test("cannot be removed until the refusal has shown them", async () => {
    using box = new Toolbox({ "f.txt": numbered(50) });
    const script = [await box.header("f.txt:1-5"), "delete 7..12"];
    const refusal = await box.script(...script);
    expect(refusal.text).toContain(" 6:line 6\n*7:line 7");
    expect(box.text("f.txt")).toBe(numbered(50));
    expect((await box.script(...script)).isError).toBe(false);
  });

  test("include a row that search clipped", async () => {
    using box = new Toolbox({ "f.txt": `needle ${"x".repeat(900)} end\n` });
    const script = [headerIn((await box.call("search", { pattern: "needle" })).text), "replace 1:", "+short"];
    expect((await box.script(...script)).text).toContain("x end");
    expect((await box.script(...script)).isError).toBe(false);
  });

  test("stay unshown when an edit moves them", async () => {
    using box = new Toolbox({ "f.txt": numbered(50) });
    const edited = await box.script(await box.header("f.txt:1-20"), "delete 1..10");
    expect((await box.script(headerIn(edited.text), "delete 14")).text).toContain("*14:line 24");
  });
});

describe("pi's shape", () => {
  test.each([
    [{ edits: [{ oldText: "b", newText: "B" }] }],
    [{ edits: { oldText: "b", newText: "B" } }],
    [{ edits: '[{"oldText":"b","newText":"B"}]' }],
    [{ oldText: "b", newText: "B" }],
    [{ old_string: "b", new_string: "B" }],
  ])("%j is understood", async (args) => {
    using box = new Toolbox({ "f.txt": ABC });
    await box.call("edit", { path: "f.txt", ...args });
    expect(box.text("f.txt")).toBe("a\nB\nc\n");
  });

  test("a folded match changes only what it matched", async () => {
    using box = new Toolbox({ "f.txt": "“keep” \r\nsay “hi” — now  \r\nnext ﬁne\r\n" });
    await box.call("edit", { path: "f.txt", edits: [{ oldText: '"hi" - now\nnext', newText: "$& bye\nthen" }] });
    expect(box.text("f.txt")).toBe("“keep” \r\nsay $& bye\r\nthen ﬁne\r\n");
  });

  test.each([
    [[{ oldText: "aa", newText: "" }], "more than once"],
    [[{ oldText: "zzz", newText: "" }], "not in the file"],
    [[{ oldText: "f", newText: "" }], "not in the file"],
    [[{ oldText: "", newText: "x" }], "empty"],
    [
      [
        { oldText: "b c", newText: "" },
        { oldText: "c d", newText: "" },
      ],
      "overlaps",
    ],
  ])("%j is refused", async (edits, advice) => {
    using box = new Toolbox({ "f.txt": "aaa b c d ﬁ\n" });
    expect((await box.call("edit", { path: "f.txt", edits })).text).toContain(advice);
    expect(box.text("f.txt")).toBe("aaa b c d ﬁ\n");
  });

  test("is what a model set to `replace` is offered", () => {
    using box = new Toolbox();
    expect(box.tool("edit").parameters.required).toEqual(["input"]);
    box.environment.model = { editFormat: "replace" } as never;
    expect(box.tool("edit").parameters.required).toEqual(["path", "edits"]);
  });
});
