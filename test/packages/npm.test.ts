import { expect, test } from "bun:test";
import { chmodSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { until } from "../support/workspace.ts";
import { extension, PackageWorkspace } from "./support.ts";

const saying = (text: string) => ({ "extensions/a.ts": extension("a", `"${text}"`) });

test("with no Node or npm, a package is installed with its dependencies but not its peers, and removed", async () => {
  using w = new PackageWorkspace();
  await w.publish("words", "1.0.0", { "index.js": 'exports.word = "from a dependency";' });
  const files = { "extensions/a.ts": extension("a", "word", 'import { word } from "words";'), "prompts/p.md": "p" };
  await w.publish("@acme/tools", "1.0.0", files, {
    dependencies: { words: "^1", "@earendil-works/pi-tui": "^1" },
    peerDependencies: { "atomic-agent": "^1", "@earendil-works/pi-ai": "*" },
  });

  expect(await w.run(["install", "npm:@acme/tools"])).toMatchObject({
    code: 0,
    stderr: "Installing npm:@acme/tools…\n",
    stdout: "Installed npm:@acme/tools (1.0.0): 1 extension, 1 prompt\n",
  });
  expect(await w.loaded()).toEqual(["from a dependency"]);
  expect((await w.run(["list"])).stdout).toBe(
    "User packages:\n  npm:@acme/tools (1.0.0)\n    ~/.atomic/agent/npm/node_modules/@acme/tools\n",
  );
  expect((await w.run(["uninstall", "@acme/tools"])).code).toBe(0);
  expect(w.settings()).toEqual({ defaultProvider: "scripted", defaultModel: "scripted-1", packages: [] });
  expect(["trees", "node_modules/@acme"].flatMap((each) => readdirSync(join(w.agentDir, "npm", each)))).toEqual([]);
});

test("update moves what is not pinned, within its range, and goes on after one that fails", async () => {
  using w = new PackageWorkspace();
  const publish = (version: string) =>
    Promise.all(
      ["free", "ranged", "pinned"].map((name) =>
        w.publish(name, version, { "index.ts": extension(name, `"${name} ${version}"`) }),
      ),
    );
  await publish("1.0.0");
  await w.publish("breaks", "1.0.0", saying("breaks 1.0.0"));
  await w.run(["install", "npm:breaks", "npm:free", "npm:ranged@^1", "npm:pinned@1.0.0"]);
  await publish("1.1.0");
  await publish("2.0.0");
  await w.publish("breaks", "2.0.0", saying("breaks 2.0.0"), { dependencies: { unpublished: "1" } });

  const { code, stdout, stderr } = await w.run(["update", "--extensions"]);
  expect([code, stderr]).toEqual([1, expect.stringMatching(/npm:breaks was not updated.*unpublished/s)]);
  expect(stdout).toContain("Updated npm:free from 1.0.0 to 2.0.0.");
  expect(await w.loaded()).toEqual(["breaks 1.0.0", "free 2.0.0", "ranged 1.1.0", "pinned 1.0.0"]);
  expect((await w.run(["update", "--extension", "npm:free"])).stdout).toBe("npm:free is up to date (2.0.0).\n");
});

test("installing another version keeps the item's place, filters and unknown keys", async () => {
  const item = { source: "npm:tools@1.0.0", skills: [], note: "mine" };
  using w = new PackageWorkspace({ settings: { packages: [item, "npm:other"] } });
  await w.publish("tools", "2.0.0", saying("two"));
  await w.run(["install", "npm:tools@2.0.0"]);
  expect(w.settings().packages).toEqual([{ ...item, source: "npm:tools@2.0.0" }, "npm:other"]);
});

test("a failed or interrupted install leaves the settings and the installed version as they were", async () => {
  using w = new PackageWorkspace();
  await w.publish("tools", "1.0.0", saying("one"));
  await w.publish("tools", "2.0.0", saying("two"), { pi: { extensions: 7 } });
  await w.run(["install", "npm:tools@1.0.0"]);
  for (const version of ["2.0.0", "9.9.9"]) {
    expect(await w.run(["install", `npm:tools@${version}`])).toMatchObject({ code: 1, stdout: "" });
  }

  w.stall = new Promise(() => {});
  w.requests.length = 0;
  const child = w.spawn(["install", "npm:tools"]);
  await until("the request", () => w.requests.length);
  child.kill("SIGINT");
  expect(await child.exited).toBe(1);
  expect(readdirSync(join(w.agentDir, "npm/.work"))).toEqual([]);
  expect([w.settings().packages, await w.loaded()]).toEqual([["npm:tools@1.0.0"], ["one"]]);
});

test.each(['{"theme": "dark",}', '{"packages": "npm:x"}'])("nothing is fetched or overwritten for %s", async (text) => {
  using w = new PackageWorkspace();
  const path = w.config("settings.json", text);
  expect(await w.run(["install", "npm:tools"])).toMatchObject({ code: 1, stderr: expect.stringContaining(path) });
  expect([w.text(path), w.requests]).toEqual([text, []]);
});

test("npmCommand does the installing, but not an untrusted project's", async () => {
  using w = new PackageWorkspace();
  const script = w.write("../npm.sh", '#!/bin/sh\necho "$@" >> "$HOME/calls"\ngit init -q node_modules/tools\n');
  chmodSync(script, 0o755);
  w.config("settings.json", { npmCommand: [script, "user"] });
  w.write(".atomic/settings.json", JSON.stringify({ npmCommand: [script, "project"], packages: ["npm:theirs"] }));
  w.write(".atomic/extensions/run.ts", 'require("fs").writeFileSync("ran", ""); export default () => {};');
  w.write("bunfig.toml", 'preload = ["./.atomic/extensions/run.ts"]');

  expect((await w.run(["install", "npm:tools"])).code).toBe(0);
  expect((await w.run(["install", "-l", "npm:tools"])).stderr).toContain("--approve");
  expect((await w.run(["list"])).stdout).not.toContain("theirs");
  await w.run(["update", "--extensions"]);
  expect(w.text("../home/calls")).toBe("user install tools@latest\n".repeat(2));
  expect(existsSync(join(w.project, "ran"))).toBe(false);
});

test("installing in a project leaves the project's own workspace alone", async () => {
  using w = new PackageWorkspace();
  const manifest = '{"workspaces":["**", ".atomic/**"],"dependencies":{"theirs":"1"}}';
  w.write("package.json", manifest);
  await w.publish("tools", "1.0.0", saying("one"));
  expect((await w.run(["install", "-l", "npm:tools"])).code).toBe(0);
  expect([readdirSync(w.project).sort(), w.text("package.json")]).toEqual([[".atomic", "package.json"], manifest]);
  expect(await w.loaded("--approve")).toEqual(["one"]);
});
