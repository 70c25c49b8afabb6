import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { Workspace } from "../support/workspace.ts";
import { install } from "./support.ts";

const contributing = (value) => `export const contributes = ${value};`;
const GREET = contributing(`{ subcommands: { greet: { summary: "Say hello", verbs: ["world"],
  run(args) { console.log("hello " + args.join("+")); return 7; } } } }`);

test("an extension's subcommand runs without its factory, and is in the help and the completions", async () => {
  using w = new Workspace();
  install(w, "greet", 'console.error("factory")', `console.log("imported"); ${GREET}`);
  const ran = await w.run(["greet", "a", "-x"]);
  expect([ran.code, ran.stdout, ran.stderr]).toEqual([7, "hello a+-x\n", "imported\n"]);
  expect((await w.run(["--help"])).stdout).toMatch(/greet +Say hello/);
  expect((await w.run(["completions", "bash"])).stdout).toContain("greet)");
  expect((await w.run(["other"])).stdout).toBe("done\n");
  expect((await w.run(["greet", "-ne"])).stdout).toBe("done\n");
});

test("a project's subcommand needs trust", async () => {
  using w = new Workspace();
  w.write(".atomic/extensions/greet.ts", `console.error("imported"); ${GREET} export default () => {}`);
  const untrusted = await w.run(["greet"]);
  expect(untrusted.stdout).toBe("done\n");
  expect(untrusted.stderr).not.toContain("imported");
  expect((await w.run(["greet", "--approve"])).code).toBe(7);
});

test("the files that extensions declare make a project need trust", async () => {
  using w = new Workspace();
  install(w, "deploy", "", contributing('{ projectFiles: [".atomic/targets/*.txt", ".deploy"] }'));
  for (const file of [".pi/targets/a.txt", ".deploy", ".mcp.json", ".agents/a.md"]) w.write(file, "{}");
  const { stderr } = await w.run(["-p", "go"]);
  expect(stderr).toContain("left out: .pi/targets/a.txt, .deploy, .mcp.json, .agents/a.md.");
});

test("an extension's own kind of resource is found in folders, settings and packages, and needs trust", async () => {
  const off = { extensions: [], skills: [], prompts: [], themes: [], workflows: [] };
  const packages = [
    { source: "../../../pack", recipes: ["!old.ts"] },
    { source: "../../../removed", ...off },
  ];
  using w = new Workspace({ settings: { recipes: ["listed.ts", "-recipes/off.ts"], packages } });
  const list = 'console.error(pi.getResourcePaths("recipes").map(({ path }) => path.split("/").at(-1)).join(" "))';
  install(w, "cook", `pi.on("session_start", () => ${list})`, contributing('{ resources: ["recipes"] }'));
  for (const file of ["listed.ts", "recipes/own.ts", "recipes/off.ts", "recipes/notes.md"]) w.config(file, "");
  w.write("../pack/package.json", '{ "atomic": { "recipes": ["lib"] } }');
  for (const file of [
    ".atomic/recipes/local.ts",
    "../pack/lib/new.ts",
    "../pack/lib/old.ts",
    "../removed/recipes/gone.ts",
  ])
    w.write(file, "");
  expect((await w.run(["-p", "go", "--approve"])).stderr).toBe("local.ts listed.ts own.ts new.ts\n");
  const { stderr } = await w.run(["-p", "go"]);
  expect(stderr).toContain("left out: .atomic/recipes.");
  expect(stderr).not.toContain("local.ts");
});

test("no bundled plugin imports another's files, and any extension may use their public modules", async () => {
  const plugins = join(import.meta.dir, "../../plugins");
  const crossings = [...new Bun.Glob("*/**/*.{ts,tsx}").scanSync(plugins)].flatMap((file) =>
    [...readFileSync(join(plugins, file), "utf8").matchAll(/(?:from |import\()"(\.\.\/[^"]+)"/g)]
      .filter(([, target]) => join(dirname(file), target).split(sep)[0] !== file.split(sep)[0])
      .map(([, target]) => `${file}: ${target}`),
  );
  expect(crossings).toEqual([]);

  using w = new Workspace();
  const body = `await editMcpServer("own.json", "a", () => ({ command: "b" }));
    console.error(JSON.stringify([readMcpServers("own.json"), canRunHooks("Never", { hooks: [] })]));`;
  const imports = `import { canRunHooks } from "atomic-agent/hooks"; import { editMcpServer, readMcpServers } from "atomic-agent/mcp";`;
  install(w, "tidy", body, imports);
  expect((await w.run(["-p", "go"])).stderr).toBe('[{"a":{"command":"b"}},false]\n');
});

test("wrong contributions are a failure to load", async () => {
  using w = new Workspace();
  install(w, "deploy", "", contributing('{ projectFiles: ".deploy" }'));
  const { code, stderr } = await w.run(["-p", "go"]);
  expect(code).toBe(1);
  expect(stderr).toMatch(/deploy\.ts failed to load: .*projectFiles: expected array/);
});

test.each([
  ["{}", 0, /\{"port":1,"hosts":\["project"\]\}.*agent\/settings.json: deploy.port: expected number/s],
  ["{ userOnly: true }", 0, /\{"port":1,"hosts":\["user"\]\}/],
  ["{ strict: true }", 1, /failed to load: .*agent\/settings.json: deploy.port/],
])("an extension's settings are merged and checked, given %s", async (options, exitCode, expected) => {
  using w = new Workspace({ settings: { deploy: { port: "x", hosts: ["user"] } } });
  w.write(".atomic/settings.json", JSON.stringify({ deploy: { hosts: ["project"] } }));
  const schema = "z.object({ port: z.number().default(1), hosts: z.array(z.string()) })";
  const body = `console.log(JSON.stringify(pi.registerSettings("deploy", ${schema}, ${options})()))`;
  install(w, "deploy", body, 'import * as z from "zod";');
  const { code, stderr } = await w.run(["-p", "--approve", "go"]);
  expect(stderr).toMatch(expected);
  expect(code).toBe(exitCode);
});
