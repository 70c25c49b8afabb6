// Extensions that a package manager has installed: the bundle cache, pi's folders, and the programs that they start.

import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { Rpc } from "../support/rpc.ts";
import { until, Workspace } from "../support/workspace.ts";
import { install } from "./support.ts";

const PACKAGE = { packages: ["npm:own"] };

function installPackage(w: Workspace, files: Record<string, string>, home = w.agentDir): string {
  const manifest = { "own/package.json": '{ "pi": { "extensions": ["./index.ts"] } }' };
  for (const [path, text] of Object.entries({ ...manifest, ...files }))
    w.write(join(home, "npm/node_modules", path), text);
  return join(home, "npm/node_modules");
}

const said = async (w: Workspace) => (await w.run(["-p", "go"])).stderr;
const bundles = (w: Workspace) => [...new Bun.Glob("cache/extensions/*/*.jsc").scanSync(w.agentDir)];

test("a bundled extension's modules know where they are, and a change to any of them is seen", async () => {
  using w = new Workspace({ settings: PACKAGE });
  w.env.NODE_ENV = "mine";
  const modules = installPackage(w, {
    "own/index.ts": `import lib from "lib"; import computed from "computed"; import { here, load } from "./deep/a.ts";
      export default async () => console.error(JSON.stringify([lib, computed, ...here, (await load("./b.ts")).b, process.env.NODE_ENV]));`,
    "own/deep/a.ts": `export const load = (name) => import(name);
      export const here = [import.meta.dirname, import.meta.resolve("./b.ts"), require.resolve("lib"), "import(x) import.meta.url"];`,
    "own/deep/b.ts": 'export const b = "b";',
    "lib/index.js": "module.exports = __dirname;",
    "computed/index.js": 'module.exports = require(["./a", "json"].join("."));',
    "computed/a.json": '"data"',
  });
  const expected = [
    ...[`${modules}/lib`, "data", `${modules}/own/deep`, `file://${modules}/own/deep/b.ts`],
    ...[`${modules}/lib/index.js`, "import(x) import.meta.url", "b", "mine"],
  ];
  expect(await said(w)).toBe(`${JSON.stringify(expected)}\n`);
  expect(await said(w)).toBe(`${JSON.stringify(expected)}\n`);
  expect(bundles(w)).toHaveLength(1);
  w.write(join(modules, "lib/index.js"), 'module.exports = "changed";');
  expect(await said(w)).toStartWith('["changed"');
  for (const file of readdirSync(join(w.agentDir, "cache/extensions"), { recursive: true }))
    if (file.includes(".")) w.config(`cache/extensions/${file}`, "{ damaged");
  expect(await said(w)).toStartWith('["changed"');
  expect(await Bun.file(join(w.agentDir, bundles(w)[0])).text()).not.toBe("{ damaged");
});

test("one that cannot be bundled loads as it is, and a fault names the real file", async () => {
  using w = new Workspace({ settings: PACKAGE });
  const modules = installPackage(w, { "own/index.ts": "const n = await 7; export default () => console.error(n);" });
  expect([await said(w), bundles(w)]).toEqual(["7\n", []]);
  installPackage(w, { "own/index.ts": 'import "absent"; export default () => {};' });
  expect(await said(w)).toContain(`Cannot find "absent", imported by ${modules}/own/index.ts`);
  installPackage(w, { "own/index.ts": 'export default () => {\n\n  throw new Error("broken");\n};' });
  expect(await said(w)).toContain("broken (line 3)");
});

test("a reload gives a bundled extension fresh state", async () => {
  using w = new Workspace({ settings: PACKAGE });
  installPackage(w, {
    "own/index.ts": `let starts = 0;
      export default (pi) => {
        pi.on("session_start", (_, { ui }) => ui.notify("start " + ++starts));
        pi.registerCommand("again", { handler: (_, ctx) => ctx.reload() });
      };`,
  });
  const rpc = new Rpc(w);
  await rpc.send("prompt", { message: "/again" });
  const notices = () => rpc.records.filter(({ method }) => method === "notify").map(({ message }) => message);
  await until("the second start", () => notices().length > 1);
  expect(notices()).toEqual(["start 1", "start 1"]);
});

test("a package that was installed for pi is told pi's folders, but its sessions stay in ours", async () => {
  using w = new Workspace();
  delete w.env.PI_CODING_AGENT_DIR;
  const piDir = join(w.home, ".pi/agent");
  const imports = 'import * as sdk from "@earendil-works/pi-coding-agent";';
  const report = (name) => `console.error("${name}", sdk.getAgentDir(), sdk.CONFIG_DIR_NAME);`;
  const child = `const { session } = await sdk.createAgentSession({ agentDir: sdk.getAgentDir(), resourceLoader: new sdk.DefaultResourceLoader({ noExtensions: true }) });
    await session.prompt("q");`;
  const elsewhere = w.write("../elsewhere/index.ts", `${imports} export default () => { ${report("listed")} };`);
  w.write(join(piDir, "settings.json"), JSON.stringify({ packages: ["npm:own", join(elsewhere, "..")] }));
  installPackage(
    w,
    { "own/index.ts": `${imports} export default async () => { ${report("installed")} ${child} };` },
    piDir,
  );
  install(w, "ours", report("ours"), imports);
  expect((await said(w)).trim().split("\n").sort()).toEqual([
    `installed ${piDir} .pi`,
    `listed ${piDir} .pi`,
    `ours ${w.agentDir} .atomic`,
  ]);
  expect([readdirSync(piDir).sort(), w.sessionFiles().length]).toEqual([["npm", "settings.json"], 2]);
});

test("an extension that starts pi, or the runtime with a script, reaches us", async () => {
  using w = new Workspace();
  w.env.PATH = `${dirname(Bun.which(w.agent[0]))}:/usr/bin:/bin`;
  const script = w.write("worker.mjs", "setTimeout(() => console.log(process.argv.slice(2).join()), 1);");
  install(
    w,
    "parent",
    `const run = (program, ...args) => process.stderr.write(execFileSync(program, args));
     run("pi", "--version");
     run(process.execPath, process.argv[1], "--version");
     run(process.execPath, "--no-warnings", ${JSON.stringify(script)}, "a", "b");`,
    'import { execFileSync } from "node:child_process";',
  );
  const { stdout: version } = await w.run(["--version"]);
  expect(await said(w)).toBe(`${version}${version}a,b\n`);
});
