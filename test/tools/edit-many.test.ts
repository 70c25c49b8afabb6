import { describe, expect, test } from "bun:test";
import { install } from "../extensions/support.ts";
import { Workspace } from "../support/workspace.ts";
import { headerIn, numbered, Toolbox } from "./toolbox.ts";

describe("replace all", () => {
  test("changes 200 places in 20 files in one call, with no read, and answers briefly", async () => {
    const source = "a = find(id);\r\nfindAll();\r\n".repeat(10);
    const files = Object.fromEntries(Array.from({ length: 20 }, (_, n) => [`src/m${n}.ts`, source]));
    const spared = { "src/built.ts": source, "src/a.bin": "find(x\0", "other.ts": source };
    using box = new Toolbox({ ...files, ...spared, ".gitignore": "built.ts\n" });
    const { text } = await box.script("replace all /\\bfind\\((\\w+)/ in src:", "+lookUp(db, $1");
    for (const name of Object.keys(files)) expect(box.text(name)).toBe(source.replaceAll("find(", "lookUp(db, "));
    for (const [name, content] of Object.entries(spared)) expect(box.text(name)).toBe(content);
    expect(text).toContain("]\n[10 lines changed: 1,3,5,7,9,11,13,15,17,19]\n1:a = lookUp(db, id);");
    expect(text.length).toBeLessThan(2_000);
  });

  test("counts the files past the thirtieth, unless they have something to report", async () => {
    using box = new Toolbox(Object.fromEntries(Array.from({ length: 40 }, (_, n) => [`m${10 + n}.ts`, "a;\n"])));
    box.put("z.json", '["a"]');
    const { text } = await box.script("replace all /a/ in .:", '+"b"');
    expect(text).toMatch(/\[z\.json#\w+\]\nWarning: .*syntax[\s\S]*\[10 more files changed, up to m49\.ts\.\]$/);
  });

  test.each([
    ['replace all "a.b($1)" in *.txt:\n+$1', "a.b($1) axb($1)\n", "$1 axb($1)\n"],
    ["replace all /^/ in f.txt\n+> ", "a\nb\n", "> a\n> b\n"],
    ["replace all /^log.*\\n/ in f.txt:\n+", "log 1\na\nlog 2\n", "a\n"],
    ["replace all /A/i in f.txt:\n+$&\n+$2 $$", "a-\n", "a\n$2 $-\n"],
    ["replace all /a/ in f.txt:\n+b\nreplace all /b/ in f.txt:\n+a", "a b", "b a"],
    ["replace all /(a)\\/[/]/ in f.txt, ./f.txt:\n+\\1", "a//\n", "a\n"],
  ])("%j", async (script, before, after) => {
    using box = new Toolbox({ "f.txt": before });
    await box.script(script);
    expect(box.text("f.txt")).toBe(after);
  });

  test("under a header it takes that file, and leaves the rows of other hunks as written", async () => {
    using box = new Toolbox({ "f.txt": "old()\nold\nold\n" });
    await box.edit("f.txt", "replace all /old/:\n+older\nreplace 1:\n+older(x)");
    expect(box.text("f.txt")).toBe("older(x)\nolder\nolder\n");
  });

  test("lines that it changed unseen are still unseen", async () => {
    using box = new Toolbox({ "f.txt": numbered(40) });
    const header = headerIn((await box.script("replace all /line/ in f.txt:\n+row")).text);
    expect((await box.script(header, "delete 30")).text).toContain("*30:row 30");
    expect((await box.write("f.txt", "x\n")).isError).toBe(true);
  });

  test.each([
    ["replace all /a/ in f.txt:\n+b\nreplace all /z/ in .:\n+y", "matches nothing"],
    ["replace all /(/ in f.txt:\n+b", "as in JavaScript"],
    ["replace all a with b", "replace all /regex/ in"],
    ["replace all /a/ in f.txt:", "+ row"],
    ["replace all /a/ in f.txt no.txt:\n+b", "does not exist"],
    ["replace all /ab/ in f.txt:\n+x\nreplace all /b/ in f.txt:\n+y", "overlaps"],
  ])("%j is refused", async (script, advice) => {
    using box = new Toolbox({ "f.txt": "ab\n" });
    expect([(await box.script(script)).text, box.text("f.txt")]).toEqual([expect.stringContaining(advice), "ab\n"]);
  });

  test("a guard is asked about each file that a glob reaches", async () => {
    using w = new Workspace();
    for (const name of ["a.txt", "kept.txt"]) w.write(name, "old\n");
    install(w, "guard", 'pi.on("tool_call", ({ input }) => ({ block: input.path === "kept.txt", reason: "MINE" }));');
    expect(await w.tool("edit", { input: "replace all /old/ in *.txt:\n+new" })).toContain("MINE");
    expect([w.text("a.txt"), w.text("kept.txt")]).toEqual(["old\n", "old\n"]);
  });

  test.each([
    { edits: [{ oldText: "a", newText: "$&", replaceAll: true }] },
    { old_string: "a", new_string: "$&", replace_all: true },
  ])("is also %j", async (args) => {
    using box = new Toolbox({ "f.txt": "a a\nb\na\n" });
    await box.call("edit", { path: "f.txt", ...args });
    expect(box.text("f.txt")).toBe("$& $&\nb\n$&\n");
  });
});

describe("broken syntax", () => {
  test.each([
    ["a.ts", "const a: number = 1;\n", "const a = (1 + ;\n", "line 1"],
    ["a.d.ts", "export const a: number;\n", "export const a: {;\n", "line 1"],
    ["a.mjs", "#!/usr/bin/env node\nf();\n", "#!/usr/bin/env node\nf(;\n", "line 2"],
    ["a.jsx", "const a = <b />;\n", "\nconst a = <b></c>;\n", "line 2"],
    ["a.py", "def f():\n    pass\n", "x = 1\ndef f(:\n", "line 2"],
    ["a.go", "package a\n", "package a\nfunc f() {\n", "line 2"],
    ["package.json", '{"a": 1}\n', '{"a": 1,}\n', "trailing comma"],
    ["tsconfig.json", '// c\n{"a": 1,}\n', '{"a" 1}\n', "line 1"],
    ["a.yaml", "a: !Ref b\n---\nc: 1\n", "a: [1\n", ""],
    ["a.toml", "a = 1\n", "a = \n", ""],
  ])("%s", async (name, sound, broken, where) => {
    using box = new Toolbox();
    expect((await box.write(name, sound)).text).not.toContain("syntax");
    expect((await box.write(name, broken)).text).toMatch(new RegExp(`syntax error: .*${where}`));
  });

  test("an edit is told until it is mended, but not of a file that never parsed", async () => {
    using box = new Toolbox({ "a.ts": "f(1);\n", "flow.js": "let a: ?string;\n" });
    const results = [];
    for (const row of ["f(;", "f(2;", "f(2);"]) results.push(await box.edit("a.ts", `replace 1:\n+${row}`));
    results.push(await box.edit("flow.js", "insert tail:\n+f();"));
    expect(results.map(({ text }) => text.includes("syntax error"))).toEqual([true, true, false, false]);
  });

  test("checking runs none of the file's code", async () => {
    using box = new Toolbox();
    box.put("m.ts", `export const m = () => require("fs").writeFileSync(${JSON.stringify(box.path("ran"))}, "");`);
    await box.write("a.ts", `import { m } from ${JSON.stringify(box.path("m.ts"))} with { type: "macro" };\nm();\n`);
    expect(await Bun.file(box.path("ran")).exists()).toBe(false);
  });
});

test("replacing everywhere leaves what the model cannot see, and says so", async () => {
  const env = (name) => `DB=${name}\nDB_PASSWORD=Zq8pg77xKp2wMadeUp\n`;
  using box = new Toolbox({ ".env": env("pg"), "nul.ts": 'pg("\0");\n', "other.bin": "\0" });
  const { text } = await box.call("edit", { input: 'replace all "pg" in .:\n+my' });
  expect(text.match(/^Warning: .*/gm)).toEqual([
    "Warning: not replaced in a secret of .env.",
    "Warning: not replaced in nul.ts, which is binary, too large or unreadable.",
  ]);
  expect(box.text(".env")).toBe(env("my"));
  box.put(".env", env("pg"));
  await box.read(".env");
  await box.call("edit", { path: ".env", edits: [{ oldText: "pg", newText: "my", replaceAll: true }] });
  expect(box.text(".env")).toBe(env("my"));
});
