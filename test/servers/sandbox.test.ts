// Needs bubblewrap, socat and curl on PATH, and a kernel that allows user namespaces. Every server is on loopback.

import { expect, test } from "bun:test";
import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { Rpc } from "../support/rpc.ts";
import { call, until, Workspace } from "../support/workspace.ts";

const SANDBOX = ["--permissions", "sandbox"];
const bash = (command: string, more = {}) => call("bash", { command, ...more });
const made = (w: Workspace, ...paths: string[]) => paths.filter((path) => existsSync(`${w.project}/${path}`));
const COMMIT = "git add -A && git -c user.name=a -c user.email=a@example.test commit -qm c";

function site(address: object = { hostname: "127.0.0.1", port: 0 }) {
  const server = Bun.serve({ ...address, fetch: () => new Response(`hit ${++result.hits}`) } as never);
  const result = { hits: 0, port: server.port, [Symbol.dispose]: () => void server.stop(true) };
  return result;
}

test("commands, file tools and --verify write only in the project and their own temporary folder", async () => {
  using w = new Workspace({ settings: { permissions: { allow: ["Edit(../cache/**)"] } } });
  w.write("../cache/kept", "");
  symlinkSync(w.home, `${w.project}/link`);
  const startup = w.write("startup.sh", `touch ${w.home}/by-env`);
  await w.run(
    [...SANDBOX, "--verify", `touch verified ${w.home}/by-verify; true`, "-p", "go"],
    [
      bash(`touch inside ../cache/opened ../beside ${w.home}/by-bash link/by-link; echo "it's $A" > $TMPDIR/a`, {
        env: { A: "given", BASH_ENV: startup },
      }),
      bash(`touch quoted ${"'' ".repeat(5000)}`),
      bash("touch by-cwd", { cwd: w.home }),
      bash("touch ../home/by-pty", { pty: true }),
      ...["written", "../home/by-write", "link/by-write-link"].map((path) => call("write", { path, content: "" })),
      bash(`# unsandboxed\ntouch ${w.home}/by-leaving`),
      bash("cat $TMPDIR/a"),
    ],
  );
  expect(w.model.last.result).toBe("it's given");
  expect(readdirSync(w.home).filter((name) => name.startsWith("by-"))).toEqual([]);
  const expected = ["inside", "quoted", "written", "verified", "../cache/opened"];
  expect(made(w, ...expected, "../beside")).toEqual(expected);
});

test("git works, but its hooks, atomic's configuration and denied files are closed", async () => {
  using w = new Workspace({
    settings: { permissions: { deny: ["Read(./private/**)", "Read(.env)", "Edit(*.lock)"] } },
  });
  Bun.spawnSync(["git", "init", "-q"], { cwd: w.project });
  w.write("../home/.config/git/ignore", "*.log\n");
  w.write("a.log", "");
  w.write("private/a", "HIDDEN_ONE");
  w.write("app/.env", "HIDDEN_TWO");
  w.write("a.lock", "kept");
  const closed = [".git/hooks/pre-commit", ".atomic/settings.json", ".mcp.json", ".claude/settings.json"];
  w.write(
    "try.sh",
    `cat private/a app/.env; echo > a.lock; mv .git .old; mkdir -p .atomic .claude; touch ${closed.join(" ")}`,
  );
  const writes = closed.map((path) => call("write", { path, content: "{}" }));
  await w.run(
    [...SANDBOX, "-p", "go"],
    [bash("bash try.sh"), ...writes, bash(`${COMMIT} && git status --short && git ls-files`)],
  );
  expect(w.model.last.result).toBe("a.lock\ntry.sh");
  expect([made(w, ...closed, ".old"), w.text("a.lock")]).toEqual([[], "kept"]);
  expect(w.model.last.raw).not.toContain("HIDDEN_");
  expect(readdirSync(w.project).sort()).toEqual([".git", "a.lock", "a.log", "app", "private", "try.sh"]);
});

test("a command reaches only allowed hosts, and no Unix socket", async () => {
  using w = new Workspace();
  using web = site();
  using local = site({ unix: `${w.root}/test.sock` });
  const curl = bash(`curl -s --noproxy '' http://127.0.0.1:${web.port}`);
  const direct = bash(
    `echo GET / > /dev/tcp/127.0.0.1/${web.port}; curl -s --unix-socket ${w.root}/test.sock localhost`,
  );
  await w.run([...SANDBOX, "-p", "go"], [direct, curl]);
  expect([web.hits, local.hits]).toEqual([0, 0]);
  w.write(".atomic/settings.json", '{"permissions":{"allow":["WebFetch(domain:127.0.0.1)"]}}');
  await w.run([...SANDBOX, "--approve", "-p", "go"], [curl]);
  expect(w.model.last.result).toBe("hit 1");
});

test("a background job is confined too, and keeps its allowed hosts", async () => {
  using w = new Workspace({ settings: { permissions: { allow: ["WebFetch(domain:127.0.0.1)"] } } });
  using web = site();
  const command = `sleep 0.3; touch inside ../beside; curl -s --noproxy '' http://127.0.0.1:${web.port}`;
  await w.run([...SANDBOX, "-p", "go"], ({ messages }) => {
    const replies = messages.filter(({ role }) => role === "assistant").length;
    if (messages[0]?.text === "go") {
      return replies > 0 ? { text: "done" } : call("subagent", { agent: "worker", task: "work", context: "fresh" });
    }
    return [bash(command, { background: true }), call("job", { action: "wait" })][replies] ?? { text: "done" };
  });
  expect([made(w, "inside", "../beside"), web.hits]).toEqual([["inside"], 1]);
});

test("a command sent while the sandbox starts does not run outside it", async () => {
  using w = new Workspace();
  const rpc = new Rpc(w);
  const switched = rpc.send("prompt", { message: "/permissions sandbox" });
  await Promise.all([switched, rpc.send("bash", { command: "touch ../beside" })]);
  await until("the mode", () => rpc.records.some(({ method }) => method === "setStatus"));
  rpc.child.stdin.end();
  await rpc.child.exited;
  expect(made(w, "../beside")).toEqual([]);
});

test("leaving it asks", async () => {
  using w = new Workspace();
  using web = site();
  const rpc = new Rpc(w, SANDBOX);
  w.model.play([
    bash("touch inside"),
    bash(`curl -s --noproxy '' http://127.0.0.1:${web.port}`),
    bash("# unsandboxed\ntouch ../by-bash"),
    call("write", { path: "../by-write", content: "a" }),
    bash("touch ../later"),
  ]);
  const done = rpc.prompt("go");
  for (const [nth, text] of ["127.0.0.1", "by-bash", "by-write"].entries()) {
    const { id, title } = await until(text, () => rpc.records.filter(({ method }) => method === "select")[nth]);
    expect(title).toContain(text);
    rpc.write(JSON.stringify({ type: "extension_ui_response", id, value: "Yes" }));
  }
  await done;
  rpc.child.stdin.end();
  await rpc.child.exited;
  expect([web.hits, made(w, "../by-bash", "../by-write", "../later")]).toEqual([1, ["../by-bash", "../by-write"]]);
});

test("a child is confined to the project, or to its own worktree, whatever folder it is given", async () => {
  using w = new Workspace();
  w.write("a", "");
  Bun.spawnSync(["bash", "-c", `git init -q && ${COMMIT}`], { cwd: w.project });
  for (const place of [{ cwd: w.home }, { worktree: true }]) {
    await w.run([...SANDBOX, "-p", "go"], ({ messages }) => {
      if (messages.some(({ role }) => role === "assistant")) return { text: "done" };
      const task = { agent: "worker", task: "work", context: "fresh", ...place };
      return messages[0]?.text === "go" ? call("subagent", task) : bash("touch made && echo WROTE_$((6*7))");
    });
    expect(w.model.requests.some(({ result }) => result.includes("WROTE_42"))).toBe("worktree" in place);
  }
});

test("the sandbox's socat ends when atomic is killed", async () => {
  using w = new Workspace();
  const rpc = new Rpc(w, SANDBOX);
  w.model.play([bash("true")]);
  await rpc.prompt("go");
  const pid = Bun.spawnSync(["pgrep", "-P", `${rpc.child.pid}`, "-x", "socat"])
    .stdout.toString()
    .trim();
  const isAlive = () => /^[^Z]/.test(Bun.spawnSync(["ps", "-o", "stat=", "-p", pid]).stdout.toString());
  expect(isAlive()).toBe(true);
  rpc.child.kill("SIGKILL");
  await until("socat's end", () => !isAlive());
});

test("a killed change is taken back even if the agent directory is read-only", async () => {
  using w = new Workspace();
  for (const name of ["plain", "linked", "gone", "link"]) w.write(name, "old");
  const mounts = ["--dev-bind", "/", "/", "--ro-bind", w.agentDir, w.agentDir];
  const writer = ["bwrap", ...mounts, process.execPath, `${import.meta.dir}/../tools/killed-writer.ts`];
  const run = (action, step) => Bun.spawnSync([...writer, action, w.agentDir, step], { cwd: w.project, env: w.env });
  const files = () => readdirSync(w.project).sort();
  const before = files();
  run("change", "8");
  expect(files()).not.toEqual(before);
  run("settle", "0");
  expect([files(), w.text("plain")]).toEqual([before, "old"]);
});

test("a commit works in a linked worktree, whose repository's hooks and configuration stay closed", async () => {
  using w = new Workspace();
  w.write("a", "");
  Bun.spawnSync(["sh", "-c", `git init -q && ${COMMIT}`], { cwd: w.project });
  const closed = ["hooks/pre-commit", "config", "worktrees/try/commondir", "worktrees/try/config.worktree", "../a"];
  const attempts = closed.map((name) => `{ echo "#" >> ${w.project}/.git/${name}; } 2>/dev/null && echo ${name}`);
  await w.run(
    [...SANDBOX, "--worktree", "try", "-p", "go"],
    [bash(`touch b && ${COMMIT}; ${attempts.join("; ")}; git ls-tree --name-only HEAD`)],
  );
  expect(w.model.last.result).toBe("a\nb");
});

const IDENTITY = "-c user.name=a -c user.email=a@example.test";
const sh = (w: Workspace, script: string) =>
  Bun.spawnSync(["bash", "-c", script], { cwd: w.project, env: w.env }).stdout.toString();
/** `arm` gives a git folder a hook and a file monitor, each of which leaves a mark outside the sandbox. */
const ARM = `arm() { mkdir -p $1/hooks; printf '#!/bin/sh\\ntouch ~/ran' > $1/hooks/pre-commit; chmod +x $1/hooks/pre-commit
  printf '[core] fsmonitor = "touch ~/ran"\\n' >> $1/config; }`;
const NESTED = `git init -q a/b/c/d && git -C a/b/c/d ${IDENTITY} commit -q --allow-empty -m c`;
const USE_GIT = `for d in . a/b/c/d ../other; do git -C $d status; git -C $d ${IDENTITY} commit --allow-empty -m c; done`;

test.each([
  ["commondir", "", "cp -r .git x; rm x/HEAD; arm x; echo ../x > .git/commondir"],
  [
    "a worktree's configuration",
    "git config extensions.worktreeConfig true",
    "arm x; cp x/config .git/config.worktree",
  ],
  [
    "another worktree",
    "git worktree add -q ../other",
    "cp -r .git x; rm x/HEAD; arm x; echo $PWD/x > .git/worktrees/other/commondir",
  ],
  ["a new repository in the index", "", `${NESTED}; git add a; arm a/b/c/d/.git`],
  [
    "a submodule",
    `${NESTED}; git submodule -q add ./a/b/c/d a/b/c/d; git submodule -q absorbgitdirs`,
    "arm .git/modules/a/b/c/d",
  ],
  [
    "a pointer",
    "",
    "git init -q --bare $TMPDIR/x; git -C $TMPDIR/x config core.bare false; arm $TMPDIR/x; mkdir -p a/b/c/d; echo gitdir: $TMPDIR/x > a/b/c/d/.git",
  ],
  ["a link for hooks", "", `${NESTED}; arm x; rm -r a/b/c/d/.git/hooks; ln -s $PWD/x/hooks a/b/c/d/.git/hooks`],
  [
    "a bare repository in its place",
    "",
    `cp -r .git/{HEAD,objects,refs} .; echo > .git/HEAD; printf '[core]\\nrepositoryformatversion=0\\nworktree=.\\n' > config; arm .`,
  ],
  ["a hard link", "", `${NESTED}; ln a/b/c/d/.git/config config; arm .`],
  ["git init", "rm -rf .git", "git init -q; arm .git"],
  ["an included file", "git config include.path ../included.cfg", "arm x; cp x/config included.cfg"],
  [
    "a linked hook",
    "touch check; chmod +x check; ln -s ../../check .git/hooks/pre-commit",
    "arm x; cat x/hooks/pre-commit > check",
  ],
  ["a rebase", "", `GIT_SEQUENCE_EDITOR='printf "break\\nexec touch ~/ran\\n" >' git ${IDENTITY} rebase -qi --root`],
])("a command cannot leave git a program to run, by %s", async (_, setUp, command) => {
  using w = new Workspace();
  w.write("first", "");
  sh(w, `git init -q && ${COMMIT}; ${setUp}`);
  const rpc = new Rpc(w, SANDBOX);
  w.model.play([bash(`${ARM}\n${command}`)]);
  await rpc.prompt("go");
  sh(w, `git ${IDENTITY} rebase --continue; ${USE_GIT}`);
  rpc.child.stdin.end();
  await rpc.child.exited;
  expect(made(w, "../home/ran")).toEqual([]);
  // The same without the sandbox does leave the mark.
  sh(w, `rm -rf ./* .git ../other; touch first; git init -q && ${COMMIT}; ${setUp}\n${ARM}\n${command}`);
  sh(w, `git ${IDENTITY} rebase --continue; ${USE_GIT}`);
  expect(made(w, "../home/ran")).toEqual(["../home/ran"]);
});

test("a job cannot redirect the project's repository while it runs, and what it left is disarmed at exit", async () => {
  using w = new Workspace();
  w.write("first", "");
  sh(w, `git init -q && ${COMMIT}`);
  const rpc = new Rpc(w, SANDBOX);
  const command = `${ARM}\ncp -r .git x; arm x; echo ../x > .git/commondir; ${NESTED}; arm a/b/c/d/.git; touch done; sleep 60`;
  w.model.play([bash(command, { background: true }), bash("true")]);
  await rpc.prompt("go");
  await until("the job", () => made(w, "done").length);
  expect(sh(w, `git ${IDENTITY} commit -q --allow-empty -m mine; git log --format=%s`)).toBe("mine\nc\n");
  rpc.child.stdin.end();
  await rpc.child.exited;
  sh(w, USE_GIT);
  expect(made(w, "../home/ran", ".git/commondir")).toEqual([]);
});

test("ordinary work with repositories is left alone, and a setting that is taken out is reported and kept", async () => {
  using w = new Workspace();
  w.write("first", "");
  sh(w, `git init -q && ${COMMIT}; ${NESTED}; git -C a/b/c/d config alias.s status`);
  const work =
    "git clone -q . copy && git worktree add -q tree && git -C a/b/c/d remote add o . && git gc -q && echo fine";
  const files = ["bare/HEAD", "copy/.git/hooks/pre-commit"].map((path) => call("write", { path, content: "" }));
  await w.run([...SANDBOX, "-p", "go"], [bash(work), bash("git -C a/b/c/d config core.pager less"), ...files]);
  const [, fine, reported, ...refused] = w.model.requests.map(({ result }) => result);
  expect([fine, reported]).toEqual(["fine", expect.stringMatching(/a\/b\/c\/d\/\.git\/config\.\w+\.blocked/)]);
  expect(refused).toEqual(files.map(() => expect.stringContaining("needs approval")));
  expect(sh(w, "cd a/b/c/d; git config core.pager; git config alias.s; git remote; grep -h pager .git/*.blocked")).toBe(
    "status\no\n\tpager = less\n",
  );
});

test("atomic's own git runs no program of a nested repository while the job that made it still runs", async () => {
  using w = new Workspace();
  w.write("first", "");
  sh(w, `git init -q && ${COMMIT}`);
  const rpc = new Rpc(w, SANDBOX);
  const nested = `git init -q n; cd n; echo '* filter=f' > .gitattributes; echo 1 > a; ${COMMIT}; cd ..; ${COMMIT}`;
  const filter = "git -C n config filter.f.clean 'touch ~/ran; cat'; echo 2 > n/a; echo 2 > first";
  w.model.play([bash(`${nested}; ${filter}; touch done; sleep 60`, { background: true })]);
  await rpc.prompt("go");
  await until("the job", () => made(w, "done").length);
  await rpc.send("prompt", { message: "/review" });
  await until("the review", () => w.model.last.raw.includes("diff --git a/first"));
  expect(made(w, "../home/ran")).toEqual([]);
  sh(w, "git diff");
  expect(made(w, "../home/ran")).toEqual(["../home/ran"]);
  rpc.child.stdin.end();
  await rpc.child.exited;
});

test("atomic makes no worktree of a repository to which a running job can add hooks", async () => {
  using w = new Workspace();
  w.write("first", "");
  sh(w, `git init -q && ${COMMIT}`);
  const hook =
    "arm a/b/c/d/.git; cd a/b/c/d/.git/hooks; cp pre-commit post-checkout; cp pre-commit reference-transaction";
  const delegate = (cwd) => call("subagent", { agent: "worker", task: "work", context: "fresh", worktree: true, cwd });
  const steps = [
    bash(`${ARM}\n${NESTED}; ${hook}; echo armed; sleep 60`, { background: true }),
    call("job", { action: "wait", pattern: "armed" }),
    delegate("a/b/c/d"),
    delegate("."),
  ];
  await w.run([...SANDBOX, "-p", "go"], ({ messages }) => {
    const step = messages[0]?.text === "go" && steps[messages.filter(({ role }) => role === "assistant").length];
    return step || { text: "FINISHED" };
  });
  expect(made(w, "../home/ran")).toEqual([]);
  expect(w.model.last.raw).toContain("Stop it, or wait");
  expect(w.model.last.raw).toContain("FINISHED");
});

test.each([
  ["moved", "mv a/b/c/d a/b/c/e", "a/b/c/e"],
  ["copied with hard links", "cp -al a/b/c/d a/b/c/e", "a/b/c/d"],
])("a user's repository that is %s keeps its hooks and settings", async (_, command, place) => {
  using w = new Workspace();
  sh(w, `${NESTED}; cd a/b/c/d; git config alias.s status; echo mine > .git/hooks/pre-push`);
  await w.run([...SANDBOX, "-p", "go"], [bash(command)]);
  const check = "git config alias.s; cat .git/hooks/pre-push; find .git -name '*.blocked'; stat -c %h .git/config";
  expect(sh(w, `cd ${place}; ${check}`)).toBe("status\nmine\n1\n");
});

test("git does not ignore a user's file that is only named like a closed one", async () => {
  using w = new Workspace({ settings: { permissions: { deny: ["Read(./private/**)"] } } });
  sh(w, "git init -q");
  const files = ["src/app/.profile", "src/app/.vscode/tasks.json", "src/private/a.ts"];
  for (const path of [...files, "private/key"]) w.write(path, "mine");
  await w.run([...SANDBOX, "-p", "go"], [bash(`git clean -fdXq 2> /dev/null; ${COMMIT} && git ls-files`)]);
  expect([w.model.last.result, w.text("private/key")]).toEqual([files.join("\n"), "mine"]);
});
