import { expect, test } from "bun:test";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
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

test("an update keeps the ignored files that were added to a clone, and replaces what its install built", async () => {
  using w = new PackageWorkspace();
  const clone = join(w.agentDir, "git/git.test/u/r");
  const building = (name) => ({
    "package.json": { dependencies: { words: "1" }, scripts: { postinstall: `mkdir dist && echo > dist/${name}` } },
  });
  w.env.PATH += ":/usr/bin:/bin";
  await w.publish("words", "1.0.0", { "index.js": "" });
  w.commit("u/r", { ...saying("one"), ...building("one.js"), ".gitignore": ".env\ndata/\ndist/\nnode_modules/\n" });
  await w.run(["install", "git:git.test/u/r"]);
  await Bun.$`chmod 600 ${w.write(join(clone, ".env"), "KEY=mine")}`;
  w.write(join(clone, "data/my notés.txt"), "notes");

  for (const [version, ...flags] of [["two"], ["three", "--force"]]) {
    w.commit("u/r", { ...saying(version), ...building(`${version}.js`) });
    expect(await w.run(["update", "git:git.test/u/r", ...flags])).toMatchObject({ code: 0 });
    expect(readdirSync(join(clone, "dist"))).toEqual([`${version}.js`]);
  }
  expect((await w.run(["remove", "git:git.test/u/r"])).stderr).toContain("would be lost: .env, data/my notés.txt.");
  expect([".env", "data/my notés.txt"].map((file) => readFileSync(join(clone, file), "utf8"))).toEqual([
    "KEY=mine",
    "notes",
  ]);
  expect(statSync(join(clone, ".env")).mode & 0o777).toBe(0o600);
});

test("an update is refused if the new version has a file or a link in the place of an ignored file", async () => {
  using w = new PackageWorkspace();
  const [clone, outside] = [join(w.agentDir, "git/git.test/u/r"), join(w.root, "outside")];
  w.commit("u/r", { ...saying("one"), ".gitignore": "config.json\ndata/\n" });
  await w.run(["install", "git:git.test/u/r"]);
  w.write(join(clone, "config.json"), "mine");
  w.write(join(clone, "data/notes.txt"), "notes");
  mkdirSync(outside);
  symlinkSync(outside, join(w.root, "repos/u/r/data"));
  w.commit("u/r", { ".gitignore": "", "config.json": "theirs" });

  expect((await w.run(["update", "git:git.test/u/r"])).stderr).toContain("would be lost: config.json, data/notes.txt.");
  expect(readFileSync(join(clone, "config.json"), "utf8")).toBe("mine");
  await w.run(["update", "git:git.test/u/r", "--force"]);
  expect([readFileSync(join(clone, "config.json"), "utf8"), readdirSync(outside)]).toEqual(["theirs", []]);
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
  expect((await w.run(["remove", "tools", "-a"])).stderr).toContain("Add -l");
});

test.each([
  [["install"], "Name a package"],
  [["install", "some-tools"], "write npm:some-tools"],
  [["install", "git.test/u/r"], "write git:git.test/u/r"],
  [["install", "git:git.test/u/r@--upload-pack=x"], "is not a git source"],
  [["install", "git:git.test/../../x"], "is not a git source"],
  [["list", "--force"], "is not an option of"],
  [["update", "npm:unknown"], "is not in the list of packages"],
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

test("every package is installed even if the reader of the output has gone", async () => {
  using w = new PackageWorkspace();
  const sources = ["one", "two", "three"].map((name) => `git:git.test/u/${name}`);
  for (const name of ["one", "two", "three"]) w.commit(`u/${name}`, saying(name));
  const piped = ["sh", "-c", '"$@" | true', "sh", ...w.agent, "install", ...sources];
  await Bun.spawn(piped, { cwd: w.project, env: w.env, stderr: "ignore" }).exited;
  expect(w.settings().packages).toEqual(sources);
});
