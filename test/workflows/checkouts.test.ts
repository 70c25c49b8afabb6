import { describe, expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { call, until } from "../support/workspace.ts";
import { Flows, STALL, structured } from "./support.ts";

function repository(): Flows {
  const w = new Flows();
  const script = "git init -qb main && git -c user.name=x -c user.email=x@example.com commit -qm start --allow-empty";
  Bun.spawnSync(["sh", "-c", script], { cwd: w.project, env: w.env });
  return w;
}

describe.concurrent("a workflow in a repository", () => {
  test("a task that was killed in its worktree goes on there, and gives one patch", async () => {
    using w = repository();
    w.define("flow", `return { out: (await ctx.task("edit", { prompt: "P", worktree: true })).changes };`);
    w.model.play([call("bash", { command: "echo 1 > one" }), STALL, call("bash", { command: "cp one two" })]);
    const child = w.spawn(["workflow", "run", "flow"]);
    await until("the stall", () => w.model.requests.length === 2);
    child.kill("SIGKILL");
    await child.exited;

    const { json } = await w.cli("resume", (await w.runs())[0].id);
    expect(w.text(json.out.patchFile)).toMatch(/b\/one.*b\/two/s);
    expect(existsSync(join(w.project, "one"))).toBe(false);
  });

  test.each([
    ["Read(/ROOT/project/private/**)", "pkg"],
    ["Read(./private/**)", "pkg"],
    ["Read(/ROOT/*/private/*.txt)", "."],
  ])("%s holds for the committed copy in the worktree of a task in %s", async (rule, cwd) => {
    using w = repository();
    for (const path of ["private/key.txt", "pkg/open.txt"]) w.write(path, "CONTENT");
    const commit = "git add -A && git -c user.name=x -c user.email=x@example.com commit -qm files";
    Bun.spawnSync(["sh", "-c", commit], { cwd: w.project, env: w.env });
    w.write(".atomic/settings.json", JSON.stringify({ permissions: { deny: [rule.replace("ROOT", w.root)] } }));
    w.define("flow", `await ctx.task("t", { prompt: "P", worktree: true, cwd: "${cwd}" });`);
    const top = cwd === "." ? "." : "..";
    w.model.play(["private/key.txt", "pkg/open.txt"].map((path) => call("read", { path: `${top}/${path}` })));
    await w.cli("run", "flow");
    expect(w.model.requests[1].result).toContain("denies this");
    expect(w.model.requests[2].result).toContain("CONTENT");
  });

  test("a task in a worktree sees what an earlier task left uncommitted", async () => {
    using w = repository();
    w.define(
      "flow",
      `await ctx.task("a", { prompt: "A" }); return { out: await ctx.task("b", { prompt: "B", worktree: true }) };`,
    );
    w.model.play([
      call("bash", { command: "echo 1 > one" }),
      { text: "made" },
      call("bash", { command: "cp one two" }),
    ]);
    const { json } = await w.cli("run", "flow");
    expect(w.text(json.out.changes.patchFile).match(/^\+.*/gm)).toEqual(["+++ b/two", "+1"]);
  });

  test("uncommitted files that the model may not read stay out of a worktree, and out of its history", async () => {
    using w = repository();
    w.write(".atomic/settings.json", JSON.stringify({ permissions: { deny: [`Read(/${w.project}/private/**)`] } }));
    for (const name of ["staged", "new"]) w.write(`private/${name}.txt`, "HIDDEN_WORDS\n");
    w.write("open.txt", "OPEN_WORDS\n");
    w.write(".gitignore", "staged.txt\n");
    Bun.spawnSync(["git", "add", "--force", "private/staged.txt"], { cwd: w.project, env: w.env });
    w.define("flow", `await ctx.task("a", { prompt: "A", worktree: true });`);
    w.model.play([call("bash", { command: "git show HEAD" })]);
    await w.cli("run", "flow");
    expect(w.model.last.result.match(/\w+_WORDS/g)).toEqual(["OPEN_WORDS"]);
  });

  test("git_worktree_dir moves every task of a built-in, and a wrong base is refused before any model call", async () => {
    using w = repository();
    const inputs = ["run", "ralph", "prompt=x", "git_worktree_dir=../tree"];
    expect((await w.cli(...inputs)).stderr).toContain('has no branch "origin/main"');
    expect(w.model.requests).toEqual([]);

    w.model.play([
      { text: "notes" },
      call("bash", { command: "echo made > file" }),
      { text: "done" },
      structured({ approved: true, findings: [] }),
    ]);
    expect((await w.cli(...inputs, "base_branch=main")).json.approved).toBe(true);
    expect([w.text("../tree/file"), existsSync(join(w.project, "file"))]).toEqual(["made\n", false]);
  });

  test("the manual's example runs", async () => {
    using w = repository();
    const [, example] = readFileSync(join(import.meta.dir, "../../docs/workflows.md"), "utf8").match(
      /```ts\n(.*?)```/s,
    )!;
    w.config("workflows/upgrade.ts", example);
    w.write("../bin/npm", "#!/bin/sh\ntouch tested\n");
    Bun.spawnSync(["chmod", "+x", join(w.root, "bin/npm")]);
    w.env.PATH = `${join(w.root, "bin")}:${w.env.PATH}`;
    w.model.play([structured({ changes: ["one", "two"] }), { text: "UPGRADED" }]);

    const { id, stderr } = await w.cli("run", "upgrade", "library=zod");
    expect(stderr).toContain("Make 2 changes?");
    await w.cli("answer", id, "yes");
    expect((await w.cli("resume", id)).json).toEqual({ summary: "UPGRADED" });
    expect(existsSync(join(w.project, "tested"))).toBe(true);
  });
});
