import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { MAX_MEMBER_BYTES } from "../../src/tools/archive/archive.ts";
import { openArchive } from "../../src/tools/archive/open-archive.ts";
import { Toolbox } from "./toolbox.ts";

const LONG = `docs/${"long-".repeat(25)}é.txt`;
const fixture = (name: string) => readFileSync(join(import.meta.dir, "../fixtures/archives", name));

/** The members as Bun's own reader, libarchive, sees them. */
async function contents(bytes: Uint8Array): Promise<Record<string, string>> {
  const files = await new Bun.Archive(bytes).files();
  return Object.fromEntries(
    await Promise.all([...files].map(async ([name, file]) => [name.replace(/^\.\//, ""), await file.text()])),
  );
}

describe.each(["sample.zip", "streamed.zip", "gnu.tar.gz", "pax.tgz"])("%s", (name) => {
  test("is listed, read and searched", async () => {
    using box = new Toolbox({ [name]: fixture(name) });
    expect(await box.read(name)).toContain("a.txt  10B");
    expect(await box.read(`${name}:docs`)).toBe(`docs/\n${LONG}  5B`);
    expect(await box.read(`${name}:./a.txt:2-2:raw`)).toBe("two");
    expect(await box.read(`${name}:${LONG}`)).toBe("deep");
    expect((await box.call("search", { pattern: "^two$", paths: name })).text).toBe(`[${name}:a.txt]\n1:one\n*2:two`);
  });

  test("keeps every other member when one is replaced or added", async () => {
    using box = new Toolbox({ [name]: fixture(name) });
    await box.read(`${name}:a.txt`);
    const written = { "a.txt": "one\n".repeat(400), [`new/${LONG}`]: "added" };
    for (const [member, content] of Object.entries(written))
      expect((await box.write(`${name}:${member}`, content)).isError).toBe(false);
    expect(await contents(box.bytes(name))).toEqual({
      ...(await contents(fixture(name))),
      ...written,
      "a.txt": "one\r\n".repeat(400),
    });
    expect(await box.read(name)).toContain("link  link");
  });

  test("cannot be left, by a path or a link, or be overwritten by mistake", async () => {
    using box = new Toolbox({ [name]: fixture(name) });
    for (const member of ["../x", "/etc/x", "docs/../../x", "..\\x", "link"]) {
      expect([
        (await box.call("read", { path: `${name}:${member}` })).isError,
        (await box.write(`${name}:${member}`, "x")).isError,
      ]).toEqual([true, true]);
    }
    for (const path of [name, `${name}:docs`, `${name}:a.txt/b`, `${name}:a.txt:1-2`])
      expect((await box.write(path, "x")).isError).toBe(true);
    expect(box.bytes(name)).toEqual(fixture(name));
  });
});

test.each(["sparse-gnu.tgz", "sparse-pax.tgz"])(
  "a sparse file in %s hides no member, and is left alone",
  async (name) => {
    using box = new Toolbox({ [name]: fixture(name) });
    expect(await box.read(name)).toBe("holes  link\nz.txt  2B");
    expect((await box.write(`${name}:holes`, "x")).isError).toBe(true);
    await box.write(`${name}:new.txt`, "new");
    expect(await contents(box.bytes(name))).toEqual({ ...(await contents(fixture(name))), "new.txt": "new" });
  },
);

test("a replaced member gets the present time, also where a pax record holds it", async () => {
  using box = new Toolbox({ "a.tgz": fixture("sparse-pax.tgz") });
  await box.read("a.tgz:z.txt");
  await box.write("a.tgz:z.txt", "y\n");
  const files = await new Bun.Archive(box.bytes("a.tgz")).files();
  expect(files.get("z.txt").lastModified).toBeGreaterThan(Date.now() - 60_000);
});

test("Zip64 is read, and left alone", async () => {
  using box = new Toolbox({ "a.zip": fixture("zip64.zip") });
  expect(await box.read("a.zip:a.txt")).toBe("one\ntwo");
  expect((await box.write("a.zip:b", "x")).text).toContain("Zip64");
});

test("a jar keeps the launcher script before it", async () => {
  using box = new Toolbox({ "a.jar": Buffer.concat([Buffer.from("#!/bin/sh\n"), fixture("sample.zip")]) });
  await box.read("a.jar:a.txt");
  await box.write("a.jar:a.txt", "new");
  expect(box.text("a.jar")).toStartWith("#!/bin/sh\nPK");
  expect(await contents(box.bytes("a.jar").subarray(10))).toMatchObject({ "a.txt": "new", [LONG]: "deep\n" });
});

test("a .gz file is its one member", async () => {
  using box = new Toolbox({ "a.log.gz": gzipSync("one\ntwo\n") });
  expect(await box.read("a.log.gz:2-2")).toBe("2:two");
  expect((await box.write("a.log.gz", "new\n")).text).toContain("not been shown");
  await box.read("a.log.gz");
  await box.write("a.log.gz", "new\n");
  await box.write("fresh.txt.gz", "fresh\n");
  expect(["a.log.gz", "fresh.txt.gz"].map((name) => Buffer.from(Bun.gunzipSync(box.bytes(name))).toString())).toEqual([
    "new\n",
    "fresh\n",
  ]);
});

test("a member is replaced only as it was last seen, also after a resume", async () => {
  using box = new Toolbox({ "a.zip": fixture("sample.zip") });
  expect((await box.write("a.zip:a.txt", "mine")).text).toContain("no_prior_observation");
  await box.read("a.zip:a.txt");
  box.put("a.zip", openArchive("a.zip", box.bytes("a.zip")).with("a.txt", Buffer.from("theirs")));
  expect((await box.write("a.zip:a.txt", "mine")).text).toContain("changed_since_observation");
  await box.read("a.zip:a.txt");
  box.resume();
  for (const text of ["mine", "again"]) expect((await box.write("a.zip:a.txt", text)).isError).toBe(false);
});

test("a bomb is refused, whether or not it admits its size", async () => {
  const honest = Buffer.from(openArchive("a.zip", Buffer.of()).with("word/document.xml", Buffer.alloc(1_000_000)));
  const claiming = (size: number) => {
    const bytes = Buffer.from(honest);
    bytes.writeUInt32LE(size, bytes.lastIndexOf("PK\x01\x02") + 24);
    return bytes;
  };
  const stacked = Buffer.concat(Array(2_000).fill(gzipSync(Buffer.alloc(1_000_000))));
  using box = new Toolbox({
    "big.zip": claiming(2 ** 31),
    "liar.zip": claiming(10),
    "a.gz": stacked,
    "big.docx": claiming(2 ** 31),
    "liar.docx": claiming(10),
  });
  for (const path of ["big.zip:word/document.xml", "liar.zip:word/document.xml", "a.gz", "big.docx", "liar.docx"]) {
    expect(await box.read(path)).toContain("unpacks to more than");
  }
});

test.each(["a.zip", "a.tar"])("any series of writes to %s leaves what was written last", async (name) => {
  const write = fc.tuple(
    fc.constantFrom("a", "b/c", "é", LONG, "n".repeat(89), "n".repeat(101)),
    fc.string({ maxLength: 1_200, size: "max" }),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(write, { minLength: 1 }), async (writes) => {
      const bytes = writes.reduce(
        (stored, [member, text]) => Buffer.from(openArchive(name, stored).with(member, Buffer.from(text))),
        Buffer.of(),
      );
      expect(await contents(bytes)).toEqual(Object.fromEntries(writes));
    }),
    { seed: 7, numRuns: 60 },
  );
});

test("a damaged archive gives its content or an explanation, never wrong text", async () => {
  using box = new Toolbox();
  const sound = fixture("sample.zip");
  await fc.assert(
    fc.asyncProperty(fc.nat(sound.length - 1), fc.nat(255), fc.boolean(), async (at, byte, isCut) => {
      box.put("a.zip", isCut ? sound.subarray(0, at) : sound.with(at, byte));
      expect(await box.read("a.zip:a.txt")).toMatch(/^(one\ntwo$|Cannot use a\.zip|a\.zip has no member)/);
    }),
    { seed: 7, numRuns: 300 },
  );
});

test("a search names a member that is too large, and reads a document that it names", async () => {
  const document = readFileSync(join(import.meta.dir, "../fixtures/documents/sample.docx"));
  let zip = Buffer.of();
  for (const [name, content] of Object.entries({ "a.txt": "needle", "a.docx": document, "huge.bin": "x" })) {
    zip = openArchive("a.zip", zip).with(name, Buffer.from(content));
  }
  // The last member declares a size over the limit.
  zip.writeUInt32LE(MAX_MEMBER_BYTES + 1, zip.lastIndexOf("PK\x01\x02") + 24);
  using box = new Toolbox({ "a.zip": zip });
  expect((await box.call("search", { pattern: "needle", paths: "a.zip" })).text).toBe(
    "[a.zip:a.txt]\n1:needle\n[Not searched: a.zip:a.docx (binary), a.zip:huge.bin (over 64.0MB)]",
  );
  expect((await box.call("search", { pattern: "Harbour", paths: "a.zip:a.docx" })).text).toContain("# Harbour report");
});
