import { describe, expect, test } from "bun:test";
import { appendFileSync, symlinkSync } from "node:fs";
import { headerIn, latin1, numbered, Toolbox } from "./toolbox.ts";

const TREE = {
  ".gitignore": "dist/\n*.log\n",
  ".hidden.ts": "needle\n",
  "a.log": "needle\n",
  "top.ts": "needle\n",
  "dist/out.ts": "needle\n",
  "node_modules/pkg/dist/index.ts": "needle\n",
  "src/.gitignore": "made.ts\n",
  "src/made.ts": "needle\n",
  "src/z.js": "needle\n",
  "src/app/[id]/page.ts": "needle\n",
  "my docs/a,b.md": "needle\n",
};

describe("find and search agree on what is in scope", () => {
  test("a broken link among the paths is reported, and the others are still searched", async () => {
    using box = new Toolbox({ "a.txt": "needle\n" });
    symlinkSync("gone", box.path("link"));
    const paths = ["link", "a.txt"];
    for (const { text } of [
      await box.call("find", { paths }),
      await box.call("search", { pattern: "needle", paths }),
    ]) {
      expect(text).toMatch(/a\.txt.*\[Not found: link\]/s);
    }
  });

  test.each([
    [["*.ts"], [".hidden.ts", "top.ts", "src/app/[id]/page.ts"]],
    [["src/*.{js,ts}"], ["src/z.js"]],
    [["src/app/[id]/*.ts"], ["src/app/[id]/page.ts"]],
    [
      ["dist", "a.log"],
      ["dist/out.ts", "a.log"],
    ],
    [["**/[id]/*.ts"], ["src/app/[id]/page.ts"]],
    [["src/[x-z].js"], ["src/z.js"]],
    [["node_modules/pkg"], ["node_modules/pkg/dist/index.ts"]],
    [["**/node_modules/**/*.ts"], ["node_modules/pkg/dist/index.ts"]],
    [["top.ts, src/z.js; gone"], ["top.ts", "src/z.js"]],
    [["top.ts dist"], ["top.ts", "dist/out.ts"]],
    [["my docs/a,b.md"], ["my docs/a,b.md"]],
    [['"my docs/*.md"'], ["my docs/a,b.md"]],
  ])("%j", async (paths, files) => {
    using box = new Toolbox(TREE);
    expect((await box.call("find", { paths })).details.files.toSorted()).toEqual(files.toSorted());
    expect((await box.call("search", { pattern: "needle", paths })).details.files).toEqual(files);
  });

  test("an ignore file above the repository does not hide it", async () => {
    using box = new Toolbox({ "../.gitignore": "*\n", ".git/HEAD": "", "a.ts": "needle\n" });
    expect((await box.call("find", { paths: ["."] })).details.files).toEqual(["a.ts"]);
  });

  test("a missing path is an error alone, and a notice among others", async () => {
    using box = new Toolbox(TREE);
    for (const tool of ["find", "search"]) {
      const call = (paths: string[]) => box.call(tool, tool === "find" ? { paths } : { paths, pattern: "needle" });
      expect(await call(["gone/*.ts"])).toMatchObject({ isError: true });
      expect((await call(["gone", "top.ts"])).text).toEndWith("[Not found: gone]");
    }
  });
});

describe("find", () => {
  test("prints whole paths, and can widen or narrow the walk", async () => {
    using box = new Toolbox(TREE);
    const { text } = await box.call("find", { paths: ["."], hidden: false, gitignore: false });
    expect(text).toBe("a.log\ntop.ts\ndist/out.ts\nmy docs/a,b.md\nsrc/made.ts\nsrc/z.js\nsrc/app/[id]/page.ts");
  });

  test("finds a directory by name, and says when it stops short", async () => {
    using box = new Toolbox(TREE);
    expect((await box.call("find", { paths: "src/app" })).text).toBe("src/app/[id]/page.ts");
    expect((await box.call("find", { paths: "**/app" })).details.files).toEqual(["src/app/"]);
    expect((await box.call("find", { paths: ["."], limit: 2 })).text).toEndWith(
      "[Showing 2 of 7. Narrow the path or the glob.]",
    );
  });

  test("takes pi's arguments, and answers as pi does", async () => {
    using box = new Toolbox(TREE);
    expect((await box.call("find", { pattern: "*.{ts,js}", path: "src" })).text).toBe("z.js\napp/[id]/page.ts");
  });
});

describe("search", () => {
  test("shows hits with context under a tag that edits them", async () => {
    using box = new Toolbox({ "src/f.txt": numbered(30) });
    const { text, details } = await box.call("search", { pattern: "LINE (2|20)$", i: true });
    const header = headerIn(text);
    expect(text).toBe(
      `${header}\n1:line 1\n*2:line 2\n3:line 3\n4:line 4\n5:line 5\n...\n19:line 19\n*20:line 20\n21:line 21\n22:line 22\n23:line 23`,
    );
    expect(details).toMatchObject({ matchCount: 2, fileMatches: { "src/f.txt": 2 } });
    expect((await box.script(header, "delete 20")).isError).toBe(false);
  });

  test.each([
    ["^two$", [2]],
    ["one\\ntwo", [1, 2]],
    ["(?i)^ONE", [1]],
    ["(?<=t)wo", [2]],
    ["-?three", [3]],
  ])("%s matches the same however a file is saved", async (pattern, lines) => {
    const text = "one\ntwo\nthree\n";
    const crlf = `\ufeff${text.replaceAll("\n", "\r\n")}`;
    using box = new Toolbox({ lf: text, crlf, utf16: Buffer.from(crlf, "utf16le"), latin: latin1(`${text}\xE9`) });
    const hits = [...(await box.call("search", { pattern, context: 0 })).text.matchAll(/^(\d+):/gm)].map(([, line]) =>
      Number(line),
    );
    expect(hits).toEqual([...lines, ...lines, ...lines, ...lines]);
  });

  test("a match across lines never runs from one file into the next", async () => {
    using box = new Toolbox({ a: "start\nend\nstart\n", b: "other\nstart\nend\n" });
    const { details } = await box.call("search", { pattern: String.raw`start\n[\s\S]*?end` });
    expect(details.fileMatches).toEqual({ a: 2, b: 2 });
  });

  test.each([
    [String.raw`a[\r\n]+b`, 2],
    ["(?s)a.*b", 2],
    [String.raw`a[^\n]*\s*b`, 0],
  ])("%s matches %i lines of two", async (pattern, count) => {
    using box = new Toolbox({ f: "a\r\nb\r\n" });
    expect((await box.call("search", { pattern })).details.matchCount).toBe(count);
  });

  test("paths in one string may each have a selector", async () => {
    using box = new Toolbox({ a: "x\nx\n", b: "x\nx\nx\n" });
    const { details } = await box.call("search", { pattern: "x", paths: "a:1-1, b:2-3" });
    expect(details.fileMatches).toEqual({ a: 1, b: 2 });
  });

  test("pages by file, and reaches each file once", async () => {
    const names = Array.from({ length: 45 }, (_, index) => `d${index % 3}/f${index}`);
    using box = new Toolbox(Object.fromEntries(names.map((name) => [name, `${"needle ".repeat(60)}\n`.repeat(9)])));
    const seen: string[] = [];
    for (let skip: string | null | undefined = null; skip !== undefined; ) {
      const { text, details } = await box.call("search", { pattern: "needle", skip });
      expect(text.length).toBeLessThan(50_000);
      seen.push(...details.files);
      skip = /at skip=(\d+)/.exec(text)?.[1];
    }
    expect(seen.toSorted()).toEqual(names.toSorted());
  });

  test("shares its room among files, and a selector takes up the rest", async () => {
    using box = new Toolbox({ a: numbered(3_000), b: numbered(3_000), c: "line\n" });
    const { text } = await box.call("search", { pattern: "line" });
    const [ofA, ofB] = [...text.matchAll(/\[(\d+) more hits: search \w:(\d+)-\]/g)];
    expect([ofA![1], Number(ofA![1]) + Number(ofA![2])]).toEqual([ofB![1], 3_001]);
    expect(text).toEndWith("1:line");
    expect(text.length).toBeLessThan(11_000);
    const rest = await box.call("search", { pattern: "line", paths: `a:${ofA![2]}-` });
    expect(rest.text).toContain(`]\n${ofA![2]}:line ${ofA![2]}\n`);
  });

  test("a few hits come with their whole definitions, and many with a label each", async () => {
    const methods = Array.from(
      { length: 12 },
      (_, n) => `    def get_${n}(self):\n        a = 1\n        return load(${n})\n`,
    );
    using box = new Toolbox({ "a.py": `class Cart:\n${methods.join("\n")}` });
    const rowsOf = async (args: object) => (await box.call("search", { ...args })).text.split("\n").slice(1);
    expect(await rowsOf({ pattern: "load\\(1\\)" })).toEqual([
      "@ Cart.get_1 6-8",
      "6:    def get_1(self):",
      "7:        a = 1",
      "*8:        return load(1)",
    ]);
    expect(await rowsOf({ pattern: "load\\(1\\)", context: 0 })).toEqual([
      "@ Cart.get_1 6-8",
      "8:        return load(1)",
    ]);
    expect(await rowsOf({ pattern: "load" })).toHaveLength(24);
    expect(await rowsOf({ pattern: "load", context: 1 })).toContain("7:        a = 1");
  });

  test("puts definitions first, then source, tests, prose, fixtures and generated files", async () => {
    const order = ["z/cart.py", "app.py", "tests/test_cart.py", "README.md", "tests/fixtures/a.py", "a.min.js"];
    using box = new Toolbox({
      ...Object.fromEntries(order.map((name) => [name, "total()\n"])),
      "z/cart.py": "def total(): pass\n",
    });
    expect((await box.call("search", { pattern: "total" })).details.files).toEqual(order);
    const paths = ["README.md", "tests", "z"];
    expect((await box.call("search", { pattern: "total", paths })).details.files).toEqual([
      order[3],
      order[2],
      order[4],
      order[0],
    ]);
  });

  test("names and counts the files that it leaves out, and an edit between pages loses none", async () => {
    const names = Array.from({ length: 70 }, (_, n) => `src/f${n + 10}`);
    using box = new Toolbox(Object.fromEntries(names.map((name) => [name, "old\nold\n"])));
    const first = await box.call("search", { pattern: "old" });
    expect(first.text).toMatch(/\[40 more files, at skip=30: src\/f40 \(2\), .*, and 15 in src\/\]$/);
    for (const name of first.details.files) box.put(name, "new\n");
    expect((await box.call("search", { pattern: "old", skip: 30 })).details.files).toEqual(names.slice(30, 60));
  });

  test("a file of any size is searched, as is source with a NUL; a binary file is named", async () => {
    using box = new Toolbox({
      "keys.ts": `${"// pad\n".repeat(9_000)}"\0";\nneedle();\n`,
      "a.bin": "\0\0needle",
      "b\nc": "needle",
    });
    appendFileSync(box.put("big.log", "filler filler filler filler\n".repeat(1_250_000)), "needle\n");
    const { text, details } = await box.call("search", { pattern: "needle" });
    expect(details.files).toEqual(["b\nc", "big.log", "keys.ts"]);
    expect(text).toContain("filler\n*1250001:needle");
    expect(text).toEndWith("[Not searched: a.bin (binary)]");
  });

  test("a folder's search finds accented text in UTF-8 and in Windows-1252, once each", async () => {
    using box = new Toolbox({ "new.txt": "café\n", "old.txt": latin1("caf\xE9\n"), "other.txt": "cafe\n" });
    const { details } = await box.call("search", { pattern: "café|caf.!" });
    expect(details.fileMatches).toEqual({ "new.txt": 1, "old.txt": 1 });
    expect((await box.call("search", { pattern: "日本" })).text).toContain("Windows-1252");
  });

  test("a long line is clipped around its match, by grep too", async () => {
    using box = new Toolbox({ "a.js": `${"é=1;".repeat(5_000)}retryLimit=7;${"b=2;".repeat(500)}\n` });
    for (const tool of ["search", "grep"]) {
      const { text } = await box.call(tool, { pattern: "retryLimit" });
      expect([text.includes("retryLimit=7"), text.length < 700]).toEqual([true, true]);
    }
  });

  test("a bad pattern, a blank one and a pipe are explained", async () => {
    using box = new Toolbox({ a: "x\n" });
    Bun.spawnSync(["mkfifo", box.path("pipe")]);
    expect(await box.call("search", { pattern: "f(" })).toMatchObject({
      isError: true,
      text: expect.stringMatching(/unclosed group[\s\S]*backslash/),
    });
    expect((await box.call("search", { pattern: " " })).text).toContain("blank");
    expect((await box.call("search", { pattern: "x", paths: "pipe" })).text).toContain("may never end");
  });
});

describe("grep", () => {
  test("prints pi's rows", async () => {
    using box = new Toolbox({ "src/a.ts": "one\r\nA.b(\r\nthree\r\n", "src/a.md": "a.b(\n", "src/b.ts": "axb(\n" });
    const args = { pattern: "a.b(", path: "src", glob: "*.ts", literal: true, ignoreCase: true, context: 1 };
    expect((await box.call("grep", args)).text).toBe("a.ts-1- one\na.ts:2: A.b(\na.ts-3- three");
  });

  test("stops at its limit, and clips long rows", async () => {
    using box = new Toolbox({ a: `${"x".repeat(20_000)}\n`.repeat(9) });
    const { text, details } = await box.call("grep", { pattern: "x", path: "a", limit: 2 });
    expect([text.length < 1_200, details]).toEqual([true, { matchLimitReached: 2, linesTruncated: true }]);
  });
});

test("grep names a file that matches but holds a NUL", async () => {
  using box = new Toolbox({ "keys.ts": 'const glue = "\0";\njoinKeys();\n', "other.bin": "\0" });
  expect((await box.call("grep", { pattern: "joinKeys" })).text).toBe("[keys.ts is binary, and matches.]");
});
