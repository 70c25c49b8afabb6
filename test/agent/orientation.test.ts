import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describeProject } from "../../src/runtime/agent/prompt/orientation/orientation.ts";
import { projectContextPaths } from "../../src/runtime/resources/context-files.ts";
import { Workspace } from "../support/workspace.ts";

const COMMIT = "git init -qb fix-login && git add . && git -c user.name=a -c user.email=a@example.test commit -qm a";
const sh = (w: Workspace, script: string) =>
  expect(Bun.spawnSync(["sh", "-c", script], { cwd: w.project, env: w.env }).exitCode).toBe(0);

test("it gives the branch, the changes, the test command, the shell and a map", async () => {
  using w = new Workspace();
  w.write("package.json", '\ufeff{"scripts":{"test":"vitest run"}}');
  w.write(".gitignore", "cache/\n");
  for (const path of ["pnpm-lock.yaml", "src/shop/cart.ts", "src/shop/order.ts", "cache/a", "a\nb.md"])
    w.write(path, "");
  sh(w, `${COMMIT} && echo x > src/shop/cart.ts`);
  expect((await describeProject(w.project, "sh")).split("\n")).toEqual([
    "Git, at the start: branch fix-login, changed src/shop/cart.ts",
    'Tests: pnpm test, which runs "vitest run"',
    "The bash tool runs sh, not bash.",
    "Files:",
    './: src/ "a\\nb.md" package.json',
    "src/shop/: {cart,order}.ts",
  ]);
});

test("a large tree takes bounded room", async () => {
  using w = new Workspace();
  for (let n = 0; n < 900; n++) w.write(`engine/part${n % 150}/file${n}.ts`, "");
  const text = await describeProject(w.project, undefined);
  expect(text).toContain("engine/: (150 folders)");
  expect(text.length).toBeLessThan(1_400);
});

test("programs that the repository's configuration names do not run", async () => {
  using w = new Workspace();
  w.write(".gitattributes", "*.txt filter=x\n");
  w.write("a.txt", "one\n");
  const configure = "git config filter.x.clean 'touch ran; cat' && git config core.fsmonitor 'touch ran'";
  sh(w, `${COMMIT} && ${configure} && echo two > a.txt`);
  expect(await describeProject(w.project, undefined)).toContain("changed a.txt");
  expect(existsSync(join(w.project, "ran"))).toBe(false);
});

test("it is stored with the session, so a changed tree does not change the prompt", async () => {
  using w = new Workspace();
  w.write("first.txt", "");
  await w.run(["-p", "one"]);
  w.write("second.txt", "");
  await w.run(["-c", "-p", "two"]);
  expect(w.model.last.system).toContain("first.txt");
  expect(w.model.last.system).toBe(w.model.requests[0]!.system);
});

test("a worktree inside its repository gets its own instructions, and those from above the repository", () => {
  using w = new Workspace();
  const above = w.write("../AGENTS.md", "above");
  w.write("AGENTS.md", "tabs");
  sh(w, `${COMMIT} && git worktree add -q trees/next`);
  const own = w.write("trees/next/AGENTS.md", "spaces");
  expect(projectContextPaths(join(w.project, "trees/next"), [])).toEqual([above, own]);
});
