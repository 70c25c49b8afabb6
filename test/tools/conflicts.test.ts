import { expect, test } from "bun:test";
import { headerIn, Toolbox } from "./toolbox.ts";

const conflict = (name: string) =>
  `<<<<<<< HEAD\nour ${name}\n||||||| base\nold ${name}\n=======\ntheir ${name}\n>>>>>>> topic\n`;
const FILE = `top\n${conflict("a")}Title\n=======\n${conflict("b")}end\n`;

test("conflicts are shown with true numbers and ids, and each side can be read", async () => {
  using box = new Toolbox({ f: FILE });
  const text = await box.read("f:conflicts");
  expect(text).toContain("conflict://1\n2:<<<<<<< HEAD");
  expect(text).toContain("8:>>>>>>> topic\nconflict://2\n11:<<<<<<< HEAD");
  expect(await box.read("f:conflicts")).toBe(text);
  expect([await box.read("conflict://2/theirs"), await box.read("conflict://1/base")]).toEqual(["their b", "old a"]);
  expect((await box.write("conflict://1/ours", "x")).text).toContain("read-only");
});

test("ids stay good while others are resolved, and line ends are kept", async () => {
  using box = new Toolbox({ f: FILE.replaceAll("\n", "\r\n") });
  await box.read("f:conflicts");
  await box.write("conflict://1", "merged\n");
  const { text } = await box.write("conflict://2", "@ours\n@theirs");
  expect(box.text("f")).toBe("top\nmerged\nTitle\n=======\nour b\ntheir b\nend\n".replaceAll("\n", "\r\n"));
  expect((await box.script(headerIn(text), "delete 5")).isError).toBe(false);
  expect((await box.write("conflict://1", "again")).text).toContain("not an open conflict");
});

test("conflict://* resolves only the regions that were shown", async () => {
  const long = conflict("long").replace("our long\n", "x\n".repeat(4_000));
  using box = new Toolbox({ one: conflict("a") + long, two: conflict("b"), unread: conflict("c") });
  await Promise.all([box.read("one:conflicts"), box.read("two:conflicts")]);
  await box.write("conflict://*", "@theirs");
  expect(["one", "two", "unread"].map((name) => box.text(name))).toEqual([
    `their a\n${long}`,
    "their b\n",
    conflict("c"),
  ]);
});

test("a region whose divider is ambiguous gets no id", async () => {
  using box = new Toolbox({ "a.rst": "<<<<<<< HEAD\nHeading\n=======\n=======\ntheirs\n>>>>>>> topic\n" });
  expect(await box.read("a.rst:conflicts")).toEndWith(
    "]\n[Some markers are incomplete or ambiguous. Search for ^<<<<<<< and use edit.]",
  );
});

test("a region that has changed, or lacks the side, is left alone with all the others", async () => {
  const twoWay = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n";
  using box = new Toolbox({ one: conflict("a"), two: twoWay });
  await Promise.all([box.read("one:conflicts"), box.read("two:conflicts")]);
  expect((await box.write("conflict://*", "@base")).text).toContain("no base section");
  box.put("two", twoWay.replace("a", "by hand"));
  expect((await box.write("conflict://*", "@ours")).text).toContain("no longer as shown");
  expect(box.text("one")).toBe(conflict("a"));
});

test("@both is not written as text", async () => {
  using box = new Toolbox({ f: conflict("a") });
  await box.read("f:conflicts");
  await box.write("conflict://1", "@both");
  expect(box.text("f")).toBe("our a\ntheir a\n");
});
