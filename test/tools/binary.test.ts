// The tools as a model meets them in the program itself.

import { expect, test } from "bun:test";
import { chmodSync, cpSync, existsSync, linkSync, readdirSync, readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { AGENT, call, header, until, Workspace } from "../support/workspace.ts";
import { isRunning } from "./processes.ts";
import { numbered } from "./toolbox.ts";

test("on a real npm package, a search, an edit of several files and a check change exactly the intended lines", async () => {
  using w = new Workspace();
  cpSync(join(import.meta.dir, "../../node_modules/picomatch"), w.project, { recursive: true });
  const git = (...args: string[]) => Bun.spawnSync(["git", ...args], { cwd: w.project, env: w.env }).stdout.toString();
  git("init", "-q");
  git("add", ".");
  const name = /\bremoveBackslashes\b/g;
  const intended = git("grep", "-hw", "removeBackslashes").trimEnd().split("\n");

  // The script is made from search's output alone, as a model would make it.
  const renameHits = (found: string) =>
    found
      .split("\n")
      .map((row) =>
        header(row)
          ? row
          : row.replace(/^\*(\d+):(.*)|.*/, (_, line, text) =>
              line ? `replace ${line}:\n+${text.replace(name, "unescape")}` : "",
            ),
      )
      .filter(Boolean)
      .join("\n");
  const check = String.raw`const p = require("./"); console.log(p.isMatch("a.js", "*.js"), p.scan("a\\!b/*", { unescape: true }).base)`;
  await w.run(
    ["-p", "rename it"],
    [
      call("search", { pattern: name.source }),
      ({ result }) => call("edit", { input: renameHits(result) }),
      call("bash", { command: `'${process.execPath}' -e '${check}'` }),
    ],
  );

  expect(w.model.last.result).toBe("true a!b");
  expect(git("diff", "--name-only")).toBe("lib/scan.js\nlib/utils.js\n");
  const changed = (sign: string) =>
    git("diff", "-U0")
      .split("\n")
      .filter((row) => row[0] === sign && row[1] !== sign)
      .map((row) => row.slice(1));
  expect([changed("-"), changed("+")]).toEqual([intended, intended.map((line) => line.replace(name, "unescape"))]);
});

test.each([
  ["kill -SEGV $$", "SIGSEGV"],
  ["echo libc is missing >&2; exit 127", "libc is missing"],
])("a ripgrep that fails is not taken for a search without matches: %s", async (script, cause) => {
  using w = new Workspace();
  chmodSync(w.write("../bin/rg", `#!/bin/sh\n${script}\n`), 0o755);
  // With nowhere to unpack its own, the program takes the one on PATH.
  Object.assign(w.env, { TMPDIR: w.write("../file", ""), PATH: join(w.root, "bin") });
  expect(await w.tool("search", { pattern: "a" })).toContain(`ripgrep failed (${cause})`);
});

test("ripgrep, the grammars, SQLite and the document readers need nothing on PATH", async () => {
  using w = new Workspace();
  w.env.PATH = "/nonexistent";
  w.write("a.py", "def a():\n    pass\nb = 1\n");
  w.write("bunfig.toml", 'preload = ["./planted.js"]');
  w.write("planted.js", 'require("fs").writeFileSync("ran", "")');
  const { Database } = await import("bun:sqlite");
  new Database(join(w.project, "a.db")).run("CREATE TABLE t AS SELECT 'from sqlite' AS a");
  const documents = ["pdf", "docx", "xlsx", "epub"].map((type) =>
    join(import.meta.dir, `../fixtures/documents/sample.${type}`),
  );
  await w.run(
    ["-p", "go"],
    [
      call("search", { pattern: "def" }),
      ({ result }) => call("edit", { input: `${header(result)}\ndelete block 1` }),
      call("read", { path: "a.db?q=SELECT * FROM t" }),
      call("bash", { command: "echo from the shell" }),
      ...documents.map((path) => call("read", { path })),
    ],
  );
  expect([w.text("a.py"), existsSync(join(w.project, "ran"))]).toEqual(["b = 1\n", false]);
  const expected = ["from sqlite", "from the shell", "Harbour", "Harbour", "Oslo", "Harbour"];
  expect(w.model.requests.slice(3).map(({ result }) => result)).toEqual(
    expected.map((part) => expect.stringContaining(part)),
  );
});

test("a tag from the last run still edits after -c", async () => {
  using w = new Workspace();
  w.write("a.txt", numbered(3));
  const shown = await w.tool("read", { path: "a.txt" });
  await w.run(["-c", "-p", "go on"], [call("edit", { input: `${header(shown)}\ndelete 2` })]);
  expect(w.text("a.txt")).toBe("line 1\nline 3\n");
});

test("a disk that fills in mid-write leaves every file whole", async () => {
  const big = numbered(20_000);
  // A limit on file size fails a write just as a full disk does: part of the way through.
  using w = new Workspace({
    agent: ["sh", "-c", `trap '' XFSZ; ulimit -f ${Math.ceil(big.length / 512) + 1}; exec "$@"`, "sh", ...AGENT],
  });
  w.write("small", "a\n");
  w.write("renamed", big);
  linkSync(w.write("linked", big), join(w.root, "other-name"));
  const grow = `insert tail:\n${"+more than fits\n".repeat(15_000)}`;
  const headers = (): string[] => w.model.requests.slice(1, 4).map(({ result }) => header(result));
  await w.run(
    ["--no-session", "-p", "go"],
    [
      ...["small", "renamed:1-1", "linked:1-1"].map((path) => call("read", { path })),
      ...[1, 2].map(
        (index) => () => call("edit", { input: `${headers()[0]}\ndelete 1\n${headers()[index]}\n${grow}` }),
      ),
      call("write", { path: "new", content: big.repeat(3) }),
    ],
  );
  expect(w.model.requests.slice(4).map(({ result }) => result)).toEqual(
    Array(3).fill(expect.stringContaining("Nothing was changed")),
  );
  const files = readdirSync(w.project).sort();
  expect(files.map((name) => [name, w.text(name)])).toEqual([
    ["linked", big],
    ["renamed", big],
    ["small", "a\n"],
  ]);
});

test("a hang-up in mid-command ends the whole process tree", async () => {
  using w = new Workspace();
  w.model.play([
    call("bash", { command: "trap '' HUP TERM; sleep 60 & echo $$ $! >pids.tmp; mv pids.tmp pids; wait" }),
  ]);
  const agent = w.spawn(["-p", "go"]);
  void agent.stdin.end();
  await until("the command to start", () => existsSync(join(w.project, "pids")));
  agent.kill("SIGHUP");
  await agent.exited;
  const pids = readFileSync(join(w.project, "pids"), "utf8").trim().split(" ").map(Number);
  expect(await until("the tree to end", () => !pids.some(isRunning))).toBe(true);
});

test("150 MB on one line and a 2 GB file cost neither memory nor context", async () => {
  using w = new Workspace();
  truncateSync(w.write("huge.log", numbered(10_000)), 2 ** 31);
  // The child's own peak would count the memory of this process, from which it was forked.
  const kilobytesUsed = "grep VmHWM /proc/$PPID/status 2>/dev/null || ps -o rss= -p $PPID";
  await w.run(
    ["-p", "go"],
    [
      call("bash", { command: "head -c 150000000 /dev/zero | tr '\\0' x" }),
      call("read", { path: "huge.log:1-5" }),
      call("bash", { command: kilobytesUsed }),
    ],
  );
  expect(w.model.requests[1]!.result).toContain("of 143.1MB. Only the first 64.0MB were saved.");
  expect(w.model.last.raw.length).toBeLessThan(100_000);
  expect(Number(/\d+/.exec(w.model.last.result))).toBeLessThan(180_000);
});

test("writes and edits that are sent together take effect in their order, whichever tool is still loading", async () => {
  using w = new Workspace();
  const calls = [
    { name: "write", args: { path: "a.txt", content: "first\n" } },
    { name: "write", args: { path: "./a.txt", content: "second\n" } },
    { name: "edit", args: { path: "a.txt", edits: [{ oldText: "second", newText: "third" }] } },
  ];
  await w.run(["-p", "go"], [{ calls }]);
  expect(w.text("a.txt")).toBe("third\n");
});

test("a command, read or search that is sent with an edit, after it, sees that edit", async () => {
  using w = new Workspace();
  w.write("a.ts", "function before() {}\n");
  const looks = [
    { name: "bash", args: { command: "cat a.ts" } },
    { name: "read", args: { path: "a.ts" } },
    { name: "search", args: { pattern: "function" } },
  ];
  const edit = (result: string) => ({
    name: "edit",
    args: { input: `${header(result)}\nreplace block 1:\n+function after() {}` },
  });
  await w.run(["-p", "go"], [{ calls: looks }, ({ result }) => ({ calls: [edit(result), ...looks] })]);
  for (const { text } of w.model.last.messages.slice(-3)) expect(text).toContain("function after");
});
