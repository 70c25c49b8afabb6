import { describe, expect, spyOn, test } from "bun:test";
import * as fs from "node:fs";
import { headerIn, latin1, numbered, Toolbox } from "./toolbox.ts";

describe("an edit keeps every other byte", () => {
  test.each([
    ["CRLF and a BOM", "\xEF\xBB\xBFa\r\nb\r\n", "insert head:\n+top", "\xEF\xBB\xBFtop\r\na\r\nb\r\n"],
    ["mixed line ends", "a\r\nb\nc\r\n", "replace 1..3:\n+A\n+b\n+C\n+D", "A\r\nb\nC\r\nD\r\n"],
    ["lone CRs", "a\rb\r", "insert after 1:\n+x", "a\rx\rb\r"],
    ["a CR inside a line", "a\rb\nc\n", "replace 2:\n+C", "a\rb\nC\n"],
    ["no final newline", "a\r\nb", "insert tail:\n+c", "a\r\nb\r\nc"],
    ["no final newline, last line deleted", "a\nb", "delete 2", "a"],
    ["an empty file", "", "insert tail:\n+a", "a\n"],
    ["Latin-1, with a character that it has", "caf\xE9\nb\n", "replace 2:\n+thé", "caf\xE9\nth\xE9\n"],
    ["Shift JIS", "\x83\x5C\x93\xFA\nb\n", "replace 2:\n+B", "\x83\x5C\x93\xFA\nB\n"],
    [
      "UTF-8 with a stray byte",
      "\xC3\xA9\xC3\xA9\n\xFF\nc\n",
      "replace 2..3:\n+\ufffd\n+ü",
      "\xC3\xA9\xC3\xA9\n\xFF\n\xC3\xBC\n",
    ],
    ["UTF-16 with a lone surrogate", "\xFE\xFF\xD8\0\0\n\0b", "replace 2:\n+日", "\xFE\xFF\xD8\0\0\n\x65\xE5"],
  ])("%s", async (_, before, hunks, after) => {
    using box = new Toolbox({ "f.txt": latin1(before) });
    await box.edit("f.txt", hunks);
    expect(box.bytes("f.txt").toString("latin1")).toBe(after);
  });

  test.each([
    ["a character that an unknown encoding may lack", "caf\xE9\n", "日本", "cannot be stored safely"],
    ["the sign that stands for a stray byte", "\xC3\xA9 \xFF\n", "é \ufffd more", "would destroy"],
  ])("and refuses %s", async (_, before, row, advice) => {
    using box = new Toolbox({ "f.txt": latin1(before) });
    expect((await box.edit("f.txt", `replace 1:\n+${row}`)).text).toContain(advice);
    expect(box.bytes("f.txt")).toEqual(latin1(before));
  });

  test("and refuses a binary file", async () => {
    using box = new Toolbox({ "f.bin": "a\0b" });
    expect((await box.call("edit", { path: "f.bin", oldText: "a", newText: "b" })).text).toContain("binary");
  });
});

describe("a changed file stays the same file", () => {
  test("a symlink stays a link, the mode survives, and no temporary file is left", async () => {
    using box = new Toolbox({ "real.sh": "a\n" });
    fs.chmodSync(box.path("real.sh"), 0o751);
    fs.symlinkSync("real.sh", box.path("link.sh"));
    await box.edit("link.sh", "replace 1:\n+b");
    await box.write("link.sh", "c\n");
    expect(box.text("real.sh")).toBe("c\n");
    expect(fs.readlinkSync(box.path("link.sh"))).toBe("real.sh");
    expect(fs.statSync(box.path("real.sh")).mode & 0o777).toBe(0o751);
    expect(fs.readdirSync(box.cwd).sort()).toEqual(["link.sh", "real.sh"]);
  });

  test("hard links stay joined, and may not be edited under two names", async () => {
    using box = new Toolbox({ a: "one\ntwo\n" });
    fs.linkSync(box.path("a"), box.path("b"));
    expect((await box.script(await box.header("a"), "delete 1", await box.header("b"), "delete 2")).text).toContain(
      "are one file",
    );
    await box.edit("a", "delete 1");
    expect(box.text("b")).toBe("two\n");
  });

  test("writing through a dangling link creates its target", async () => {
    using box = new Toolbox();
    fs.symlinkSync("later/real.txt", box.path("link"));
    await box.write("link", "a\n");
    expect(box.text("later/real.txt")).toBe("a\n");
  });

  test("calls through a link and through the real name take turns", async () => {
    using box = new Toolbox({ "real.ts": "a();\nb();\n" });
    fs.symlinkSync("real.ts", box.path("link.ts"));
    const [real, link] = [await box.header("real.ts"), await box.header("link.ts")];
    await Promise.all([box.script(real, "replace block 1:\n+A();"), box.script(link, "replace 2:\n+B();")]);
    expect(box.text("real.ts")).toBe("A();\nB();\n");
  });
});

describe("several files change together or not at all", () => {
  const editBoth = async (box: Toolbox) =>
    box.script(await box.header("a"), "insert tail:\n+more", await box.header("b"), "insert tail:\n+more");
  const failure = (code: string) => Object.assign(new Error(code), { code });

  test("when the second is read-only", async () => {
    using box = new Toolbox({ a: "a\n", b: "b\n" });
    fs.chmodSync(box.path("b"), 0o444);
    expect((await editBoth(box)).text).toContain("b is read-only");
    expect([box.text("a"), fs.readdirSync(box.cwd).sort()]).toEqual(["a\n", ["a", "b"]]);
  });

  test("when the second cannot be put in place after the first was", async () => {
    using box = new Toolbox({ a: "a\n", b: "b\n" });
    const rename = fs.renameSync;
    using _ = spyOn(fs, "renameSync").mockImplementation((from, to) => {
      if (to === box.path("b")) throw failure("EIO");
      rename(from, to);
    });
    expect((await editBoth(box)).text).toBe("Cannot write b: EIO. Nothing was changed.");
    expect([box.text("a"), box.text("b"), fs.readdirSync(box.cwd).sort()]).toEqual(["a\n", "b\n", ["a", "b"]]);
  });

  test("a file that cannot be renamed over, such as a mount point, is overwritten", async () => {
    using box = new Toolbox({ a: "a\n", b: "b\n" });
    using _ = spyOn(fs, "renameSync").mockImplementation(() => {
      throw failure("EBUSY");
    });
    await editBoth(box);
    expect([box.text("a"), box.text("b"), fs.readdirSync(box.cwd).sort()]).toEqual([
      "a\nmore\n",
      "b\nmore\n",
      ["a", "b"],
    ]);
  });

  test.each([
    [{ bytes: Buffer.from("what was read") }, "changed_since_observation"],
    [undefined, "target_exists"],
  ])("when another program gets in at the last moment", async (before, reason) => {
    using box = new Toolbox({ b: "theirs" });
    const after = { bytes: Buffer.from("mine") };
    const writes = [
      { name: "a", path: box.path("a"), before: undefined, after },
      { name: "b", path: box.path("b"), before, after },
    ];
    await expect(box.environment.writer.write(writes)).rejects.toThrow(reason);
    expect([fs.readdirSync(box.cwd), box.text("b")]).toEqual([["b"], "theirs"]);
  });

  test("when the call is aborted", async () => {
    using box = new Toolbox({ a: "a\n" });
    await box.call("edit", { input: `${await box.header("a")}\ndelete 1` }, { signal: AbortSignal.abort() });
    expect(box.text("a")).toBe("a\n");
  });
});

describe("write", () => {
  test.each([
    ["search", { pattern: "line 100$" }],
    ["read", { path: "f.txt:1-20" }],
    ["read", { path: "f.txt" }],
    ["edit", { path: "f.txt", oldText: "line 100\n", newText: "x\n" }],
  ])("does not discard lines that %s %j left unshown", async (tool, args) => {
    using box = new Toolbox({ "f.txt": numbered(5_000) });
    await box.call(tool, args);
    expect((await box.write("f.txt", "line 100\n")).text).toContain("-5000 first, or use edit");
    expect((await box.write("f.txt", `top\n${box.text("f.txt")}`)).isError).toBe(false);
  });

  test("creates folders, marks a script executable, and gives a tag for editing", async () => {
    using box = new Toolbox();
    const result = await box.write("bin/new/run", "#!/bin/sh\necho\n");
    expect(result.details).toMatchObject({ resolvedPath: box.path("bin/new/run"), madeExecutable: true });
    expect((await box.script(headerIn(result.text), "delete 2")).isError).toBe(false);
    await box.write("lib.rs", "#![no_std]\n");
    expect(["bin/new/run", "lib.rs"].map((name) => fs.statSync(box.path(name)).mode & 0o100)).toEqual([0o100, 0]);
  });

  test.each([
    ["CRLF and a BOM", "\xEF\xBB\xBFa\r\nb\r\n", "a\nB\nc", "\xEF\xBB\xBFa\r\nB\r\nc"],
    ["UTF-16", "\xFF\xFEa\0\n\0", "b\n", "\xFF\xFEb\0\n\0"],
    ["Latin-1", "caf\xE9\n", "café\nb\n", "caf\xE9\nb\n"],
    ["nothing, where the content spells out its CRs", "a\n", "a\r\n", "a\r\n"],
  ])("keeps %s", async (_, before, content, after) => {
    using box = new Toolbox({ f: latin1(before) });
    await box.read("f");
    await box.write("f", content);
    expect(box.bytes("f").toString("latin1")).toBe(after);
  });

  test("takes @ for a mention only if no folder has that name, and refuses a folder's path", async () => {
    using box = new Toolbox({ "types/a.ts": "kept\n", "@types/b.ts": "", "src/c.ts": "old\n" });
    await box.read("types/a.ts");
    await box.read("@src/c.ts");
    for (const path of ["@types/a.ts", "@src/c.ts"]) await box.write(path, "new\n");
    expect(["types/a.ts", "@types/a.ts", "src/c.ts"].map((name) => box.text(name))).toEqual([
      "kept\n",
      "new\n",
      "new\n",
    ]);
    expect((await box.write("folder/", "")).text).toContain("names a folder");
  });

  test("refuses what it has not seen, what is generated, and what is not text", async () => {
    const files = {
      unread: "a\n",
      changed: "a\nb\n",
      "gen.ts": "// Code generated. DO NOT EDIT.\n",
      "a.bin": "\0\0",
      "a.pdf": "%PDF-1.4",
    };
    using box = new Toolbox(files);
    await Promise.all([box.read("changed"), box.read("gen.ts")]);
    box.put("changed", "a\ntheirs\n");
    const refusals = await Promise.all(
      [...Object.keys(files), "changed:1-2", "."].map(async (name) => (await box.write(name, "x")).text),
    );
    const advice = [
      "no_prior_observation",
      'line 2 is now "theirs"',
      "DO NOT EDIT",
      "target_unreadable",
      "target_unreadable",
      "takes no selector",
      "is a directory",
    ];
    expect(refusals).toEqual(advice.map((part) => expect.stringContaining(part)));
    expect(Object.keys(files).filter((name) => box.text(name) === "x")).toEqual([]);
  });

  test.each([
    ["a search hit", (box: Toolbox) => box.call("search", { pattern: "line 30" })],
    ["a rebased edit", (box: Toolbox, header: string) => box.script(header, "delete 30")],
    ["a refused edit", (box: Toolbox) => box.script("[f#0000]", "delete 30")],
    ["a text replacement", (box: Toolbox) => box.call("edit", { path: "f", oldText: "line 30", newText: "" })],
  ])("%s does not count as having seen someone's change elsewhere", async (_, glimpse) => {
    for (const theirs of [numbered(30).replace("line 2\n", "theirs\n"), numbered(30).replace("line 2\n", "")]) {
      using box = new Toolbox({ f: numbered(30) });
      const header = await box.header("f");
      box.put("f", theirs);
      await glimpse(box, header);
      box.resume();
      expect((await box.write("f", "x")).text).toContain("changed_since_observation");
      await box.read("f");
      expect((await box.write("f", "x")).isError).toBe(false);
    }
  });

  test("a read that showed no line, or only a part of one, is no ground for replacing the file", async () => {
    const long = `${"x".repeat(100_000)}\n`;
    using box = new Toolbox({ "a.txt": "kept\n", "long.txt": long });
    await box.read("a.txt:99");
    expect((await box.write("a.txt", "new\n")).text).toContain("FILE_MUTATION_CONFLICT");
    expect((await box.write("long.txt", await box.read("long.txt:raw"))).text).toContain("read output");
    expect([box.text("a.txt"), box.text("long.txt")]).toEqual(["kept\n", long]);
  });

  test("strips a complete copy of read's output, and refuses any other", async () => {
    using box = new Toolbox({ f: numbered(30), unended: "a\n\nb" });
    const whole = await box.read("f");
    expect((await box.write("copy", whole)).text).toContain("stripped");
    await box.write("copy2", `${await box.read("unended")}\n`);
    expect([box.text("copy"), box.text("copy2")]).toEqual([numbered(30), "a\n\nb"]);
    for (const pasted of [
      await box.read("f:1-5"),
      whole.replace("line 7", "seven"),
      whole.split("\n").slice(1).join("\n"),
    ]) {
      expect((await box.write("f", pasted)).text).toContain("is read output");
    }
    box.put("long", numbered(4_000));
    expect((await box.write("long", await box.read("long:raw"))).text).toContain("is read output");
    expect(box.text("f")).toBe(numbered(30));
    await box.write("notes", "[x#ABCD]\n1:one\n");
    expect(box.text("notes")).toBe("[x#ABCD]\n1:one\n");
  });
});

test("guards are given the name of each file that a call touches", async () => {
  using box = new Toolbox({ ".env": "<<<<<<< a\n=======\n>>>>>>> b\n", "a.zip": "" });
  await box.read(".env:conflicts");
  const guarded = (name: string, args: object) => [
    ...new Set(box.tool(name).paths!(box.tool(name).parse({ ...args }))),
  ];
  expect(guarded("edit", { input: "[a#0000]\ndelete 1\n[.env#0000]\ndelete 1" })).toEqual(["a", ".env"]);
  expect(() => guarded("edit", { path: "harmless", input: "[.env#0000]\ndelete 1" })).toThrow("input changes .env");
  for (const path of [".env:1-2", "local://.env", '".env"', "@.env", ".env "])
    expect(guarded("read", { path })).toEqual([".env"]);
  expect(guarded("write", { path: "conflict://*", content: "" })).toEqual([".env"]);
  expect(guarded("write", { path: "a.zip:b", content: "" })).toEqual(["a.zip"]);
  for (const path of ["@.env", '".env"']) {
    expect(guarded("edit", { input: `[${path}#0000]\ndelete 1` })).toEqual([".env"]);
    expect(guarded("edit", { path, edits: [{ oldText: "a", newText: "b" }] })).toEqual([".env"]);
    for (const name of ["grep", "find", "search"]) expect(guarded(name, { pattern: "a", path })).toEqual([".env"]);
  }
  expect(guarded("search", { pattern: "a", paths: ["a.zip, .env:1-2", "*.ts"] })).toEqual(["a.zip", ".env", "*.ts"]);
  expect(guarded("find", { paths: ["a.zip", "@.env"] })).toEqual(["a.zip", ".env"]);
});
