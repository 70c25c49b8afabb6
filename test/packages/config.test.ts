import { expect, test } from "bun:test";
import { join } from "node:path";
import { TestTerminal } from "../support/terminal.ts";
import { extension, PackageWorkspace } from "./support.ts";

function withResources(item: object | string): PackageWorkspace {
  const w = new PackageWorkspace({ settings: { packages: [item] } });
  w.config("extensions/own.ts", extension("own"));
  for (const name of ["first", "second"]) w.config(`npm/node_modules/pack/extensions/${name}.ts`, extension(name));
  return w;
}

async function configure(w: PackageWorkspace, args: string[], keys: string[], result: string): Promise<void> {
  const terminal = new TestTerminal(w, ["config", ...args]);
  await terminal.shows("What loads");
  terminal.press(...keys);
  await terminal.shows(result);
  terminal.press("escape");
  expect(await terminal.exited).toBe(0);
}

test("config turns single files off, and on again without a trace", async () => {
  using w = withResources("npm:pack");
  const before = w.settings();
  await configure(w, [], ["space", "down", "enter"], "1 of 3 on");
  expect(w.settings()).toMatchObject({
    extensions: ["-extensions/own.ts"],
    packages: [{ source: "npm:pack", extensions: ["-extensions/first.ts"] }],
  });
  expect(await w.loaded()).toEqual(["second"]);
  await configure(w, [], ["space", "down", "space"], "3 of 3 on");
  expect(w.settings()).toEqual(before);
});

test("turning on one file of a package that is all off leaves the others off", async () => {
  using w = withResources({ source: "npm:pack", extensions: [] });
  await configure(w, [], [..."sec", "enter"], "■ second");
  expect(await w.loaded()).toEqual(["own", "second"]);
});

test("in a project, config adjusts the user's package for that project alone", async () => {
  using w = withResources("npm:pack");
  await configure(w, ["--approve"], ["tab", "space"], "□ first");
  expect(w.settings(join(w.project, ".atomic")).packages).toEqual([
    { source: "npm:pack", autoload: false, extensions: ["-extensions/first.ts"] },
  ]);
  expect([await w.loaded("--approve"), await w.loaded()]).toEqual([
    ["own", "second"],
    ["own", "first", "second"],
  ]);
});
