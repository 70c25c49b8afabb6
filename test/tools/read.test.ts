import { describe, expect, test } from "bun:test";
import { symlinkSync, truncateSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import { fromGitBashPath } from "../../src/tools/files/file-path.ts";
import { resolveInside } from "../../src/tools/targets/scheme-router.ts";
import { numbered, SECRET, Toolbox } from "./toolbox.ts";

const rowNumbers = (text: string) => [...text.matchAll(/^(\d+):/gm)].map(([, number]) => Number(number));
const span = (first: number, last: number) => Array.from({ length: last - first + 1 }, (_, index) => first + index);

describe("selectors", () => {
  test.each([
    ["10-12", span(10, 12)],
    ["10..12", span(10, 12)],
    ["10:12", span(10, 12)],
    ["10+3", span(10, 12)],
    ["L10-L12", span(10, 12)],
    ["38", span(38, 40)],
    ["38-", span(38, 40)],
    ["20-20,1-2,4", [1, 2, 4, 20]],
  ])(":%s", async (selector, numbers) => {
    using box = new Toolbox({ f: numbered(40) });
    expect(rowNumbers(await box.read(`f:${selector}`))).toEqual(numbers);
  });

  test("raw text, and pi's offset and limit", async () => {
    using box = new Toolbox({ f: numbered(40) });
    expect([await box.read("f:2-3:raw"), await box.read("f:raw:2-3")]).toEqual(["line 2\nline 3", "line 2\nline 3"]);
    expect(rowNumbers((await box.call("read", { path: "f", offset: "5", limit: 2 })).text)).toEqual([5, 6]);
  });

  test("impossible lines are explained", async () => {
    using box = new Toolbox({ f: numbered(3), empty: "" });
    for (const selector of ["0", "3-2", "2+0"]) expect(await box.read(`f:${selector}`)).toContain("names no lines");
    expect(await box.read("f:4")).toEndWith("]\n[Line 4 is past the end: f has 3 lines.]");
    expect(await box.read("empty")).toBe("[empty#5D05]\n[It is empty.]");
  });

  test("a name that exists beats a selector", async () => {
    using box = new Toolbox({ a: numbered(9), "a:1": "one\ntwo\n", "b.zip:c": "plain\n", "plain.db": "text\n" });
    expect(await box.read("a:1")).toEndWith("1:one\n2:two");
    expect(await box.read("a:1:2-2:raw")).toBe("two");
    expect([await box.read("b.zip:c"), await box.read("plain.db")]).toEqual([
      expect.stringContaining("1:plain"),
      expect.stringContaining("1:text"),
    ]);
  });
});

describe("big text", () => {
  test.each([
    ["many lines", "f", numbered(7_000), span(1, 7_000)],
    ["wide lines", "f", `${"é".repeat(400)}\n`.repeat(300), span(1, 300)],
    ["a line longer than a page", "f", `a\n${"x".repeat(90_000)}\n${"y".repeat(90_000)}\nb\n`, span(1, 4)],
    ["several ranges", "f:100-2100,4000-6000", numbered(7_000), [...span(100, 2_100), ...span(4_000, 6_000)]],
  ])("comes in pages whose footers lead to the end: %s", async (_, first, text, numbers) => {
    using box = new Toolbox({ f: text });
    const seen = new Set<number>();
    for (let path: string | undefined = first, pages = 0; path; pages++) {
      const page = await box.read(path);
      expect([page.length < 50_000, pages < 9]).toEqual([true, true]);
      for (const number of rowNumbers(page)) seen.add(number);
      path = /Continue with (.*)\]$/.exec(page)?.[1];
    }
    expect([...seen]).toEqual(numbers);
  });

  test("a 2 GB file is read only as far as is needed", async () => {
    using box = new Toolbox();
    truncateSync(box.put("huge.log", numbered(10_000)), 2 ** 31);
    const page = await box.read("huge.log:9999-10005");
    expect(page).toStartWith(
      "[huge.log] (2.0GB: too large to edit, so it has no tag)\n9999:line 9999\n10000:line 10000\n",
    );
    expect((await box.script("[huge.log#0000]", "delete 1")).text).toContain("over the limit");
  });

  test("clipping never leaves half of a credential", async () => {
    using box = new Toolbox({ f: `${"x".repeat(497)}${SECRET}\nnext\n` });
    expect(await box.read("f:2-2")).not.toContain("sk-test");
  });
});

describe("things that are not text files", () => {
  test("a directory is a tree of two levels, newest first", async () => {
    using box = new Toolbox({ "old.txt": "12345", "node_modules/x/y": "", ".git/HEAD": "", "src/deep/er/x": "" });
    for (const index of span(1, 14)) utimesSync(box.put(`src/f${index}`, ""), 0, 0);
    utimesSync(box.path("old.txt"), new Date(), new Date(Date.now() - 3 * 86_400_000));
    const rows = (await box.read(".")).split("\n");
    expect([...rows.slice(0, 3), ...rows.slice(-2)]).toEqual([
      "./",
      "src/  just now",
      "  deep/  just now",
      "  … 3 more",
      "old.txt  5B  3d ago",
    ]);
  });

  test("ls is alphabetical, with dotfiles and a limit", async () => {
    using box = new Toolbox({ b: "", "A/x": "", ".c": "", C: "" });
    expect((await box.call("ls", {})).text).toBe(".c\nA/\nb\nC");
    expect((await box.call("ls", { limit: 2 })).details).toEqual({ entryLimitReached: 2 });
  });

  test("each gets an answer that says what to do", async () => {
    using box = new Toolbox({ "a.bin": "\0\x01", "old.doc": "\xd0\0" });
    Bun.spawnSync(["mkfifo", box.path("pipe")]);
    symlinkSync("loop", box.path("loop"));
    const answers = await Promise.all(
      ["a.bin", "old.doc", "pipe", "/dev/zero", "missing", "loop", "a.bin/x.zip:y", "ftp://x"].map((path) =>
        box.read(path),
      ),
    );
    const advice = [
      "is binary",
      "convert-to docx",
      "may never end",
      "may never end",
      "does not exist",
      "form a loop",
      "not a directory",
      "Nothing handles",
    ];
    expect(answers).toEqual(advice.map((part) => expect.stringContaining(part)));
    expect((await box.write("loop", "x")).text).toContain("form a loop");
  });
});

describe("images", () => {
  function png(width: number, height: number, noisy = false): Buffer {
    const chunk = (type: string, data: Buffer) => {
      const framed = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)]);
      framed.writeUInt32BE(data.length);
      framed.writeUInt32BE(Bun.hash.crc32(framed.subarray(4, -4)), framed.length - 4);
      return framed;
    };
    const header = Buffer.from([0, 0, width >> 8, width, 0, 0, height >> 8, height, 8, 2, 0, 0, 0]);
    const row = () =>
      Buffer.concat([Buffer.of(0), noisy ? crypto.getRandomValues(Buffer.alloc(width * 3)) : Buffer.alloc(width * 3)]);
    const pixels = deflateSync(Buffer.concat(Array.from({ length: height }, row)), { level: noisy ? 0 : 1 });
    return Buffer.concat([
      Buffer.from("89504e470d0a1a0a", "hex"),
      chunk("IHDR", header),
      chunk("IDAT", pixels),
      chunk("IEND", Buffer.of()),
    ]);
  }
  const imageOf = async (box: Toolbox, path: string) =>
    (await box.call("read", { path })).content.find((block) => block.type === "image");

  test("a small one is sent as it is, by its content and not its name", async () => {
    using box = new Toolbox({ "a.jpg": png(4, 4), "fake.png": "text\n" });
    expect(await imageOf(box, "a.jpg")).toEqual({ type: "image", mimeType: "image/png", data: png(4, 4).toBase64() });
    expect(await box.read("fake.png")).toContain("1:text");
  });

  test("one over the limits is shrunk, or refused if resizing is off", async () => {
    using box = new Toolbox({ wide: png(9_000, 90), heavy: png(1_200, 1_200, true) });
    expect(await new Bun.Image(Buffer.from((await imageOf(box, "wide"))!.data, "base64")).metadata()).toMatchObject({
      width: 2_000,
      height: 20,
    });
    expect((await imageOf(box, "heavy"))!.data.length).toBeLessThan(5_000_000);
    box.environment.settings.images.autoResize = false;
    expect(await box.call("read", { path: "wide" })).toMatchObject({ isError: true, content: [] });
  });

  test("a broken one never enters history", async () => {
    using box = new Toolbox({ "cut.png": png(300, 300, true).subarray(0, 5_000) });
    expect(await box.read("cut.png")).toContain("cut.png: The image cannot be decoded");
  });
});

describe("documents", () => {
  const sample = (extension: string) => join(import.meta.dir, `../fixtures/documents/sample.${extension}`);

  test.each([
    ["docx", ["# Harbour report", "café **snake_case**", "| Port | Ships |\n| - | - |\n| Oslo | 12 |"]],
    ["epub", ["# Harbour report", "café **snake_case**", "| Oslo | 12 |", "# Outlook"]],
    ["pptx", ["## Slide 1\n\nHarbour report", "| Oslo | 12 |", "Outlook", "Notes: Speak slowly"]],
    ["xlsx", ["## Ports\n\n| Port | Ships | Opened |\n| - | - | - |\n| Oslo \\| Nord | 12 | 2020-03-04 |", "## Notes"]],
    ["pdf", ["## Page 1\n\nHarbour report", "## Page 2\n\ncafé"]],
    ["rtf", ["Harbour report\n", "café snake_case 日本"]],
  ])("%s becomes text, which can be searched", async (extension, parts) => {
    using box = new Toolbox({ [`broken.${extension}`]: "not what its name says" });
    const text = await box.read(sample(extension));
    for (const part of parts) expect(text).toContain(part);
    expect((await box.call("search", { pattern: "Harbour|Oslo", paths: sample(extension) })).details.fileCount).toBe(1);
    expect(await box.read(`broken.${extension}`)).toStartWith(`broken.${extension} cannot be read as`);
  });

  test("a double-byte character of RTF may be half escaped", async () => {
    using box = new Toolbox({ "a.rtf": "{\\rtf1\\ansicpg932 \\'83A\\'83C}" });
    expect(await box.read("a.rtf")).toBe("アイ");
  });
});

describe("schemes", () => {
  test("a handler's text is paged, searched and written", async () => {
    using box = new Toolbox();
    let stored = numbered(9);
    box.environment.schemes.register("memo", {
      read: () => ({ kind: "text", text: stored }),
      write: (_, content) => {
        stored = content;
      },
    });
    expect(rowNumbers(await box.read("memo://a:7-8"))).toEqual(span(7, 8));
    expect((await box.call("search", { pattern: "9", paths: "memo://a" })).text).toBe(
      "[memo://a]\n8:line 8\n*9:line 9",
    );
    await box.write("memo://a", "new");
    expect(await box.read("memo://a")).toBe("new");
  });

  test("a web address keeps its port and its own colons, and a long page is saved", async () => {
    using box = new Toolbox();
    const asked: string[] = [];
    box.environment.schemes.register("http", {
      read(url) {
        asked.push(url);
        return { kind: "text", text: numbered(400) };
      },
    });
    for (const url of [
      "http://h:8080",
      "http://h/John_3:16",
      "http://h:8080:5-6",
      "http://h:8080/a:raw",
      "http://h/a:5-",
    ])
      await box.read(url);
    expect(asked).toEqual(["http://h:8080", "http://h/John_3:16", "http://h:8080", "http://h:8080/a", "http://h/a"]);
    const page = await box.read("http://h/");
    expect(page).not.toContain("line 301");
    expect(await box.read(/Continue with (.*)\]$/.exec(page)![1]!)).toContain("400:line 400");
    expect((await box.write("http://h/", "x")).text).toContain("read-only");
  });

  test("a folder that a scheme serves cannot be left", async () => {
    using box = new Toolbox({ "a.txt": "inside\n", "../secret": "outside\n" });
    symlinkSync(box.root, box.path("out"));
    expect(await box.read("local://a.txt:1-1")).toContain("1:inside");
    for (const route of ["../secret", "out/secret", "out/new", box.path("../secret")]) {
      expect(await box.read(`local://${route}`)).toContain("leads outside");
      expect((await box.write(`local://${route}`, "x")).text).toContain("leads outside");
      expect(() => resolveInside(box.cwd, route)).toThrow("leads outside");
    }
  });
});

test("Git Bash's spelling of a Windows path is understood", () => {
  expect(["/c/work/a.ts", "/d", "/usr/bin"].map(fromGitBashPath)).toEqual(["C:/work/a.ts", "D:/", "/usr/bin"]);
});
