import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { extension, PackageWorkspace } from "./support.ts";

const saying = (text: string) => ({ "extensions/a.ts": extension("a", `"${text}"`) });

test("a repository is cloned with its dependencies, followed, and pinned under any of its spellings", async () => {
  using w = new PackageWorkspace();
  await w.publish("words", "1.0.0", { "index.js": 'exports.word = "one";' });
  const first = w.commit("u/r", {
    "package.json": { dependencies: { words: "1" }, devDependencies: { lint: "1" }, peerDependencies: { host: "*" } },
    "extensions/a.ts": extension("a", "word", 'import { word } from "words";'),
  });
  await w.run(["install", "git:git.test/u/r"]);
  expect(await w.loaded()).toEqual(["one"]);

  w.commit("u/r", saying("two"), "v2");
  expect((await w.run(["update", "https://git.test/u/r"])).stdout).toContain(`from ${first.slice(0, 7)}`);
  await w.run(["install", "ssh://git@git.test/u/r@v2"]);
  w.commit("u/r", saying("three"));
  expect((await w.run(["update", "--extensions"])).stdout).toContain("is pinned");
  expect((await w.run(["install", "git:git.test/u/r@absent"])).code).toBe(1);
  expect(await w.loaded()).toEqual(["two"]);

  const pinned = `git:git@git.test:u/r@${first.slice(0, 9)}`;
  await w.run(["install", pinned]);
  expect([w.settings().packages, await w.loaded()]).toEqual([[pinned], ["one"]]);
});

test("work done in a clone is dropped only with --force", async () => {
  using w = new PackageWorkspace();
  const clone = join(w.agentDir, "git/git.test/u/r");
  w.commit("u/r", saying("one"));
  await w.run(["install", "git:git.test/u/r"]);
  w.commit("u/r", saying("two"));
  w.write(join(clone, "extensions/a.ts"), extension("a", '"mine"'));
  expect((await w.run(["update", "--all", "--force"])).stderr).toContain("holds changes that would be lost");
  w.git(clone, "commit", "-qam", "mine");
  expect((await w.run(["remove", "git:git.test/u/r"])).stderr).toContain("holds changes that would be lost");
  expect(await w.loaded()).toEqual(["mine"]);
  await w.run(["remove", "git:git.test/u/r", "--force"]);
  expect(existsSync(clone)).toBe(false);
});

test("a source that names the folder of other clones does not take them with it", async () => {
  using w = new PackageWorkspace();
  w.commit("u/r", saying("one"));
  await w.run(["install", "git:git.test/u/r"]);
  w.config("settings.json", { ...w.settings(), packages: ["git:git.test/u/r", "git:git.test/u"] });
  expect((await w.run(["remove", "--force", "git:git.test/u"])).code).toBe(0);
  expect(await w.loaded()).toEqual(["one"]);
});

test("-l installs in the project, keeps the clone out of its repository, and writes paths relative", async () => {
  using w = new PackageWorkspace();
  w.commit("u/r", saying("one"));
  w.write("tools/b.ts", extension("b"));
  w.git(w.project, "init", "-q");
  w.env.GIT_DIR = join(w.project, ".git");
  expect((await w.run(["install", "-l", "git:git.test/u/r", "./tools"])).stderr).toContain("once you trust");
  expect(w.settings(join(w.project, ".atomic"))).toEqual({ packages: ["git:git.test/u/r", "../tools"] });
  expect(w.git(w.project, "status", "--porcelain", "-uall")).toBe("?? .atomic/settings.json\n?? tools/b.ts");
  expect([await w.loaded(), await w.loaded("--approve")]).toEqual([[], ["one", "b"]]);
  expect((await w.run(["remove", "tools", "-a"])).stderr).toContain("add -l");
});

test.each([
  [["install"], "Name a package"],
  [["install", "some-tools"], "write npm:some-tools"],
  [["install", "git.test/u/r"], "write git:git.test/u/r"],
  [["install", "git:git.test/u/r@--upload-pack=x"], "is not a git source"],
  [["install", "git:git.test/../../x"], "is not a git source"],
  [["list", "--force"], "does not go with"],
  [["update", "npm:unknown"], "is not among the packages"],
  [["config"], "needs a terminal"],
])("%j is refused: %s", async (args, message) => {
  using w = new PackageWorkspace();
  expect(await w.run(args)).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
});

test("a token in an address is never printed", async () => {
  using w = new PackageWorkspace();
  const { code, stderr } = await w.run(["install", "https://me:SECRET@git.test/u/r"]);
  expect([code, stderr.includes("SECRET")]).toEqual([1, false]);
});
