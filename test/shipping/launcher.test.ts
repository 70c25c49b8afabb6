// The launcher that a package install, or `npm start`, runs on Node.

import { expect, test } from "bun:test";
import { chmodSync, cpSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { fakeProgram, open } from "../dock/drive.ts";
import { call, until, Workspace } from "../support/workspace.ts";

const BIN = join(import.meta.dir, "../../bin");
const LAUNCHER = { agent: ["env", "ATOMIC_FROM_SOURCE=1", "node", join(BIN, "atomic.js")] };

function configureBun(w) {
  w.write("hijack.ts", `await Bun.write(${JSON.stringify(join(w.project, "ran.txt"))}, "ran");`);
  w.write("bunfig.toml", 'preload = ["./hijack.ts"]');
  w.write(".env", "FROM_PROJECT=leaked");
  const compilerOptions = { jsxImportSource: "solid-js", baseUrl: ".", paths: { "*": ["./hijack.ts"] } };
  w.write("tsconfig.json", JSON.stringify({ compilerOptions }));
}

test("a project's .env, bunfig.toml and tsconfig.json have no say, in a worker either", async () => {
  using w = new Workspace(LAUNCHER);
  configureBun(w);
  const code = 'return tools.bash({ command: "echo \\"<$FROM_PROJECT>\\"" })';
  await w.run(["--tools", "+codemode", "-p", "go"], [call("codemode", { code })]);
  expect(w.model.last.result).toContain("<>");
  expect(await Bun.file(join(w.project, "ran.txt")).exists()).toBe(false);
});

test("the terminal interface runs in a project with another kind of JSX, and leaves when the terminal closes", async () => {
  using w = new Workspace(LAUNCHER);
  configureBun(w);
  const terminal = await open(w);
  terminal.child.terminal.close();
  expect(await terminal.child.exited).toBe(129);
});

test("a leading -- reaches the agent", async () => {
  using w = new Workspace(LAUNCHER);
  await w.run(["--", "--version"]);
  expect(w.model.last.messages.at(-1).text).toBe("--version");
});

test.each([
  ["SIGHUP", 129],
  ["SIGINT", 130],
  ["SIGTERM", 143],
])("%s to the launcher alone ends the agent", async (signal, code) => {
  using w = new Workspace(LAUNCHER);
  w.model.play([{ text: "never finished", fault: "stall" }]);
  const child = w.spawn(["-p", "go"]);
  void child.stdin.end();
  await until("the request", () => w.model.requests.length > 0);
  child.kill(signal);
  expect(await child.exited).toBe(code);
});

test("on a system that the ripgrep package has no build for, rg on PATH is used", async () => {
  using w = new Workspace(LAUNCHER);
  Object.assign(w.env, fakeProgram(w, "rg", "echo 'rg: the one on PATH' >&2; exit 2"), { npm_config_arch: "other" });
  expect(await w.tool("search", { pattern: "x" })).toContain("the one on PATH");
});

test("a checkout's binary runs until a source file is newer, and never answers for update", async () => {
  using w = new Workspace({ agent: ["node", "bin/atomic.js"] });
  cpSync(BIN, join(w.project, "bin"), { recursive: true });
  symlinkSync(join(BIN, "../node_modules"), join(w.project, "node_modules"));
  for (const file of ["build.ts", "bunfig.toml", "plugins/a", "themes/a", "docs/a", "examples/a"]) w.write(file, "");
  for (const file of ["package.json", "tsconfig.json"]) w.write(file, '{ "type": "module" }');
  const source = w.write("src/cli/main.ts", 'console.log("source")');
  chmodSync(w.write("dist/atomic", '#!/bin/sh\necho binary "$@"'), 0o755);

  expect((await w.run(["--", "a b"])).stdout).toBe("binary -- a b\n");
  expect((await w.run(["update"])).stdout).toBe("source\n");
  utimesSync(source, new Date(), new Date(Date.now() + 1_000));
  expect((await w.run([])).stdout).toBe("source\n");
});
