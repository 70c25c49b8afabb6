import { describe, expect, test } from "bun:test";
import { headerIn, numbered, Toolbox } from "./toolbox.ts";

const FILE = numbered(12);
const MINE = "replace 6:\n+mine";
const fn = (name: string, value: number) => `function ${name}() {\n  setUp();\n  return ${value};\n}\n`;

describe("after someone else's change", () => {
  test.each([
    ["far above", `new\n${FILE}`],
    ["on the lines next to it", FILE.replace("line 5\n", "five\nand more\n").replace("line 7\n", "seven\n")],
    ["that deletes its neighbour", FILE.replace("line 5\n", "")],
    ["in trailing blanks", FILE.replace("line 4", "line 4  ")],
    ["of line ends alone", FILE.replaceAll("\n", "\r\n")],
  ])("an edit is rebased over a change %s", async (_, theirs) => {
    using box = new Toolbox({ "f.txt": FILE });
    expect((await box.edit("f.txt", MINE, theirs)).isError).toBe(false);
    expect(box.text("f.txt")).toBe(theirs.replace("line 6", "mine"));
  });

  test("an edit of a common line is rebased over a new function that has many lines like its own", async () => {
    const before = fn("a", 1) + fn("b", 2) + fn("c", 3);
    using box = new Toolbox({ "f.txt": before });
    await box.edit("f.txt", "insert after 8:\n+mine", fn("added", 4) + before);
    expect(box.text("f.txt")).toBe(`${fn("added", 4)}${fn("a", 1)}${fn("b", 2)}mine\n${fn("c", 3)}`);
  });

  test("an edit is rebased over thousands of scattered changes", async () => {
    using box = new Toolbox({ "f.txt": numbered(2_900) });
    const theirs = numbered(2_900).replace(/[13579]\n/g, "odd\n");
    await box.edit("f.txt", "replace 2000:\n+mine", theirs);
    expect(box.text("f.txt")).toBe(theirs.replace("line 2000", "mine"));
  });

  test.each([
    ["the line changed", FILE, MINE, FILE.replace("line 6", "theirs")],
    [
      "records have no headers, and one more has its old value",
      "name=a\nn=1\nend\n",
      "replace 2:\n+n=5",
      "name=a\nn=3\nname=b\nn=1\nend\n",
    ],
    [
      "the service was changed and another added that has its old value",
      "api:\n  replicas: 1\n  debug: true\ndb:\n  replicas: 2\n  debug: true\n",
      "replace 2:\n+  replicas: 5",
      "api:\n  replicas: 3\n  debug: true\nworker:\n  replicas: 1\n  debug: true\ndb:\n  replicas: 2\n  debug: true\n",
    ],
    [
      "the test was wrapped in a suite and another added",
      `${fn("a", 1)}\nend\n`,
      "replace 3:\n+mine",
      `suite {\n${fn("a", 1).replace(/^(?=.)/gm, "  ")}}\n${fn("b", 1)}\nend\n`,
    ],
    ["the line gained a trailing blank", FILE, MINE, FILE.replace("line 6", "line 6 ")],
    ["a line was added inside the range", FILE, "delete 5..7", FILE.replace("line 6\n", "line 6\nnew\n")],
    ["the anchor is gone", FILE, "insert after 6:\n+x", FILE.replace("line 6\n", "")],
    ["a like passage remains elsewhere", fn("a", 1) + fn("b", 1), "replace 3:\n+mine", fn("a", 2) + fn("b", 1)],
    ["the passage was doubled", `top\n${fn("a", 1)}end\n`, "replace 4:\n+mine", `top\n${fn("a", 1)}${fn("a", 1)}end\n`],
    [
      "it was copied and the original edited",
      `${fn("a", 1)}end\n`,
      "replace 3:\n+mine",
      `${fn("a", 2)}${fn("b", 1)}end\n`,
    ],
    ["an edited copy was put after it", `${fn("a", 1)}end\n`, "replace 2:\n+mine", `${fn("a", 1)}${fn("a", 2)}end\n`],
    [
      "a copy was put above it, and another of its lines edited",
      FILE,
      MINE,
      FILE.replace("line 4\n", `line 4\n${numbered(11).slice(28)}`).replace(/line 11(?=\nline 12)/, "edited"),
    ],
    [
      "a deletion joined the top of one function to the rest of the next",
      "a() {\n  one;\n}\nb() {\n  two;\n}\nc() {\n  three;\n}\n",
      "insert after 3:\n+mine",
      "a() {\n  one;\n  three;\n}\n",
    ],
    [
      "a like line has come to stand in its place",
      "kinds = [\n  object({\n    a,\n  }),\n  object({\n    b,\n  }),\n  object({\n    c,\n  }),\n]\n",
      "replace 5:\n+  mine({",
      "kinds = [\n  object({\n    a,\n  }),\n  object({\n    changed,\n  }),\n]\n",
    ],
    ["one of two twins was deleted", "top\nx\nx\nend\n", "replace 2:\n+mine", "top\nx\nend\n"],
  ])("an edit is refused when %s", async (_, before, hunks, theirs) => {
    using box = new Toolbox({ "f.txt": before });
    expect(await box.edit("f.txt", hunks, theirs)).toMatchObject({
      isError: true,
      text: expect.stringContaining("has changed since"),
    });
    expect(box.text("f.txt")).toBe(theirs);
  });

  test("the refusal shows the current lines under a tag that works", async () => {
    using box = new Toolbox({ "f.txt": FILE });
    const { text } = await box.edit("f.txt", MINE, FILE.replace("line 6", "theirs"));
    expect(text).toEndWith(" 4:line 4\n 5:line 5\n*6:theirs\n 7:line 7\n 8:line 8");
    expect((await box.script(headerIn(text), MINE)).isError).toBe(false);
  });

  test("head and tail go to the ends of the file as it now is", async () => {
    using box = new Toolbox({ "f.txt": FILE });
    const { text } = await box.edit("f.txt", "insert head:\n+top\ninsert tail:\n+end", "all new\n");
    expect(text).toContain("Warning");
    expect(box.text("f.txt")).toBe("top\nall new\nend\n");
  });

  test("their new lines count as unseen, and the lines that were seen still do not", async () => {
    using box = new Toolbox({ "f.txt": numbered(40) });
    const header = headerIn((await box.edit("f.txt", "delete 40", `theirs\n${numbered(40)}`)).text);
    expect((await box.script(header, "delete 1")).text).toContain("*1:theirs");
    expect((await box.script(header, "delete 20")).isError).toBe(false);
  });
});

describe("calls sent together", () => {
  test("act as one script, even among identical lines", async () => {
    using box = new Toolbox({ "f.txt": "x\n".repeat(6) });
    const header = await box.header("f.txt");
    const hunks = [
      "insert before 4:\n+doc",
      "delete 1",
      "insert after 3:\n+first",
      "replace 4:\n+four",
      "insert after 3:\n+second",
    ];
    const outcomes = await Promise.all(hunks.map((hunk) => box.script(header, hunk)));
    expect(outcomes.filter(({ isError }) => isError)).toEqual([]);
    expect(box.text("f.txt")).toBe("x\nx\nfirst\nsecond\ndoc\nfour\nx\nx\n");
  });

  test("a bad one fails alone, and so does the second of two that take one line", async () => {
    using box = new Toolbox({ "f.txt": numbered(4) });
    const header = await box.header("f.txt");
    const hunks = ["replace 1..2:\n+one\n*** End Patch", "nonsense", "delete 2..3", "delete 4"];
    const outcomes = await Promise.all(hunks.map((hunk) => box.script(header, hunk)));
    expect(outcomes.map(({ isError }) => isError)).toEqual([false, true, true, false]);
    expect(box.text("f.txt")).toBe("one\nline 3\n");
  });
});
