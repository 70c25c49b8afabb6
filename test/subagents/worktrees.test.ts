import { describe, expect, test } from "bun:test";
import { existsSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { ReusableWorktree } from "../../src/runtime/tasks/worktrees/reusable.ts";
import { TemporaryWorktree } from "../../src/runtime/tasks/worktrees/temporary.ts";
import { call, until } from "../support/workspace.ts";
import { calls, Family, taskOf } from "./support.ts";

async function entered(w: Family, warnings = []): Promise<TemporaryWorktree> {
  const worktree = await TemporaryWorktree.plan(w.project, { name: "one", patchDir: join(w.root, "patches") });
  await worktree.enter(
    () => false,
    (warning) => warnings.push(warning),
  );
  return worktree;
}

describe.concurrent("a temporary worktree", () => {
  test("keeps each child's changes out of the checkout, and returns them as a patch that applies", async () => {
    using w = new Family();
    w.env.PI_CODING_AGENT_DIR = join(w.root, "Jo O'Neil");
    symlinkSync(w.agentDir, w.env.PI_CODING_AGENT_DIR);
    w.commit({ "a.txt": "before\r\n" });
    const commit = "git -c user.name=x -c user.email=x@example.com commit -qam x";
    const tasks = [`printf 'after\\r\\n' > a.txt; ${commit}`, "printf '\\000\\351' > new.bin"].map((task) => ({
      task,
    }));
    await w.delegate({ agent: "scout", tasks, worktree: true }, (request) =>
      calls("bash", { command: taskOf(request) })(request),
    );
    expect([w.git("status", "--porcelain"), w.git("branch", "--list", "worktree-*")]).toEqual(["", ""]);
    expect(readdirSync(join(w.project, ".atomic/worktrees"))).toEqual([".gitignore"]);

    for (const command of w.notice.match(/git apply .*/g))
      Bun.spawnSync(["sh", "-c", command], { cwd: w.project, env: w.env });
    expect([w.text("a.txt"), [...w.bytes("new.bin")]]).toEqual(["after\r\n", [0, 0xe9]]);
  });

  test("is saved when the process is told to stop", async () => {
    using w = new Family();
    w.commit({ "a.txt": "a\n" });
    const parent = [call("subagent", { agent: "scout", task: "x", worktree: true })];
    w.model.play(
      w.script(parent, ({ messages }) =>
        messages.length > 1 ? new Promise(() => {}) : call("write", { path: "b.txt", content: "HALF_DONE" }),
      ),
    );
    const child = w.spawn(["-p", "go"]);
    await child.stdin.end();
    await until("the write", () => w.children.length === 2);
    child.kill("SIGTERM");
    await child.exited;
    const [, patch] = (await child.stderr.text()).match(/(\S+\.patch)/)!;
    expect(w.text(patch)).toContain("HALF_DONE");
  });

  test("starts from the uncommitted work, leaves it alone, and gives a patch that applies on top of it", async () => {
    using w = new Family();
    w.commit({ "a.txt": "a\n", "gone.txt": "x\n", "local.txt": "x\n", "skipped.txt": "x\n", ".gitignore": "*.log\n" });
    w.write("a.txt", "staged\n");
    w.git("add", "a.txt");
    w.git("update-index", "--assume-unchanged", "local.txt");
    w.git("update-index", "--skip-worktree", "skipped.txt");
    w.git("init", "-q", "nested");
    for (const name of ["a.txt", "new.txt", "local.txt", "skipped.txt", "debug.log"]) w.write(name, "unsure\n");
    rmSync(join(w.project, "gone.txt"));
    const state = () => [w.git("status", "--porcelain"), w.git("for-each-ref"), w.git("ls-files", "-sv")];
    const before = state();

    const command = "grep . *.*; echo child >> a.txt; echo child >> new.txt";
    await w.delegate({ agent: "scout", task: "x", worktree: true }, calls("bash", { command }));
    expect(w.notice.match(/\S+\.(txt|log):\w+/g)).toEqual(
      ["a", "local", "new", "skipped"].map((name) => `${name}.txt:unsure`),
    );
    expect([state(), w.text("a.txt")]).toEqual([before, "unsure\n"]);

    Bun.spawnSync(["sh", "-c", w.notice.match(/git apply .*/)[0]], { cwd: w.project, env: w.env });
    expect([w.text("a.txt"), w.text("new.txt")]).toEqual(["unsure\nchild\n", "unsure\nchild\n"]);
  });

  test("is made of a sparse checkout that has a file outside it, and one whose line endings git would refuse", async () => {
    using w = new Family();
    w.commit({ "in/a.txt": "a\n", "out/b.txt": "b\n" });
    w.git("sparse-checkout", "set", "in");
    w.git("config", "core.autocrlf", "input");
    w.git("config", "core.safecrlf", "true");
    w.write("in/a.txt", "a\nmixed\r\n");
    w.write("stray/c.txt", "c\n");
    const worktree = await entered(w);
    expect(w.git("-C", worktree.cwd, "diff", "--name-status", "HEAD^", "HEAD")).toBe("M\tin/a.txt\nA\tstray/c.txt\n");
    expect(await worktree.leave()).toBeUndefined();
  });

  test("comes back on the checkout as it is now, so a patch that was applied is not given twice", async () => {
    using w = new Family();
    w.commit({ "a.txt": "a\n" });
    w.write("a.txt", "b\n");
    const first = await entered(w);
    for (const name of ["a.txt", "new.txt"]) w.write(join(first.cwd, name), "first\n");
    await first.leave();
    w.git("prune", "--expire=now");
    w.git("apply", (await (await entered(w)).leave()).patchFile);
    w.write("mine.txt", "mine\n");

    const second = await entered(w);
    w.write(join(second.cwd, "new.txt"), `first\n${w.text(join(second.cwd, "mine.txt"))}`);
    w.git("apply", (await second.leave()).patchFile);
    expect([w.text("a.txt"), w.text("new.txt")]).toEqual(["first\n", "first\nmine\n"]);
  });

  test("comes back on its first base if its changes conflict, and never saves over a patch that does not apply", async () => {
    using w = new Family();
    w.commit({ "a.txt": "a\n" });
    const first = await entered(w);
    w.write(join(first.cwd, "a.txt"), "child\n");
    const { patchFile } = await first.leave();
    const patch = w.text(patchFile);
    w.write("a.txt", "mine\n");
    w.write(patchFile, "damaged");
    for (const _ of [1, 2]) await expect(entered(w)).rejects.toThrow("no longer apply");
    w.write(patchFile, patch);

    const warnings = [];
    await (await entered(w, warnings)).leave();
    expect([w.text(patchFile), warnings]).toEqual([patch, [expect.stringContaining("conflict")]]);
  });

  test("is still made for a child that waited its turn while the checkout changed", async () => {
    using w = new Family();
    w.commit({ "a.txt": "a\n" });
    await w.delegate({
      agent: "scout",
      tasks: [{ task: "x", count: 2 }],
      output: "r.md",
      worktree: true,
      concurrency: 1,
    });
    expect(w.notice.match(/status="\w+"/g)).toEqual(['status="completed"', 'status="completed"']);
    expect(w.notice).not.toContain("Note:");
  });

  test("comes back with its changes, after a clean end or a crash", async () => {
    using w = new Family();
    w.commit({ "a.txt": "a\n" });
    const first = await entered(w);
    w.write(join(first.cwd, "one.txt"), "1\n");
    await first.leave();
    w.commit({ "a.txt": "moved on\n" });
    w.write(join((await entered(w)).cwd, "two.txt"), "2\n");
    expect((await (await entered(w)).leave())?.summary).toBe("2 files changed, 2 insertions(+)");
  });

  const commit = "git add -A && git -c user.name=x -c user.email=x@example.com commit -qm x";
  test.each([
    ["svc/", `git init -q svc && cd svc && echo work > main.rs && ${commit}`],
    ["svc/", "git init -q svc && echo work > svc/main.rs"],
    ["svc/", `git init -q svc && (cd svc && echo work > main.rs && ${commit}) && ${commit}`],
    ["src/", `cd src && git init -q && ${commit}`],
    ["out/notes.log", "mkdir out && echo work > out/notes.log"],
    ["src/a.txt", "git update-index --assume-unchanged src/a.txt && echo work > src/a.txt"],
    ["src/a.txt", "git update-index --skip-worktree src/a.txt && echo work > src/a.txt"],
    ["commits on worktree-one", `echo work > b.txt && ${commit} && git checkout -q --detach HEAD^`],
    [undefined, "mkdir -p web/node_modules/x && touch web/node_modules/x/index.js"],
  ])("is kept if its patch lacks work (%p): %s", async (unsaved, command) => {
    using w = new Family();
    w.commit({ "src/a.txt": "a\n", ".gitignore": "*.log\nnode_modules\n" });
    const worktree = await entered(w);
    expect(Bun.spawnSync(["sh", "-c", command], { cwd: worktree.cwd }).exitCode).toBe(0);
    const warnings = [];
    await worktree.leave((warning) => warnings.push(warning));
    expect(warnings).toEqual(unsaved ? [expect.stringContaining(`cannot hold ${unsaved}. `)] : []);
    expect(existsSync(worktree.cwd)).toBe(unsaved !== undefined);
  });

  test("that is kept is named in the report", async () => {
    using w = new Family();
    w.commit({ "a.txt": "a\n" });
    await w.delegate({ agent: "scout", task: "x", worktree: true }, calls("bash", { command: "git init -q svc" }));
    expect(w.notice).toContain("is kept, because a patch cannot hold svc/");
  });

  test("that has lost its .git is kept, and the user's own changes are not staged in its place", async () => {
    using w = new Family();
    w.commit({ "a.txt": "a\n" });
    const worktree = await entered(w);
    w.write("a.txt", "mine\n");
    rmSync(join(worktree.cwd, ".git"));
    await expect(worktree.leave()).rejects.toThrow("could not be saved, so it is kept");
    expect([existsSync(worktree.cwd), w.git("status", "--porcelain")]).toEqual([true, " M a.txt\n"]);
  });
});

test("a reusable worktree is made once, keeps its changes, and must be outside the checkout", async () => {
  using w = new Family();
  w.commit({ "a.txt": "a\n" });
  const enter = async (path: string, baseBranch?: string) =>
    (await ReusableWorktree.plan(w.project, { path, baseBranch })).enter();
  const path = join(w.root, "elsewhere");
  await expect(enter(path, "origin/main")).rejects.toThrow('no branch "origin/main"');
  await Promise.all([enter(path), enter(path)]);
  w.write(join(path, "a.txt"), "kept\n");
  await enter(path);
  expect(w.text(join(path, "a.txt"))).toBe("kept\n");
  await expect(enter(join(w.project, "inside"))).rejects.toThrow("is inside the checkout");
  await expect(enter(w.home)).rejects.toThrow("is not a worktree of");
});

test("a new reusable worktree has the uncommitted work, still uncommitted, unless a base is named", async () => {
  using w = new Family();
  w.commit({ "a.txt": "a\n" });
  w.write("a.txt", "b\n");
  w.write("new.txt", "b\n");
  for (const [baseBranch, status] of [
    [undefined, " M a.txt\n?? new.txt\n"],
    ["HEAD", ""],
  ]) {
    const path = join(w.root, `from-${baseBranch}`);
    await (await ReusableWorktree.plan(w.project, { path, baseBranch })).enter();
    expect(w.git("-C", path, "status", "--porcelain")).toBe(status);
  }
});
