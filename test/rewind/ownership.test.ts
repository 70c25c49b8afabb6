// /undo takes back what this session's tools did, and nothing else.

import { Database } from "bun:sqlite";
import { describe, expect, test } from "bun:test";
import { chmodSync, existsSync, linkSync, mkdirSync, readdirSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { Rpc } from "../support/rpc.ts";
import { call, until, Workspace } from "../support/workspace.ts";
import { git, savedIn } from "./support.ts";

const bash = (command: string) => call("bash", { command });
const rewrite = (path: string, content: string) => [call("read", { path }), call("write", { path, content })];

class Repository extends Workspace {
  constructor(files: Record<string, string> = {}) {
    super();
    for (const [path, text] of Object.entries(files)) this.write(path, text);
    git(this.project, "init", "-qb", "main");
    git(this.project, "add", "-A");
    git(this.project, "commit", "-qm", "start", "--allow-empty");
  }

  has = (path: string) => existsSync(join(this.project, path));
  status = () => git(this.project, "status", "--porcelain");
  prompt = (...steps) => this.run(["-c", "-p", "go"], steps);
  command = (text: string) => this.run(["-c", "-p", text]);
}

describe.concurrent("a file that a command brought in", () => {
  test.each([
    ["mv .env moved.txt", "moved.txt"],
    ["mv ../Downloads/spec.md moved.txt", "moved.txt"],
    ["mv ../Downloads docs", "docs/spec.md"],
    ["mv .env a.txt", "a.txt"],
    ["mv .env moved.txt; echo more >> moved.txt", "moved.txt"],
    ["cp -p .env moved.txt; rm .env", "moved.txt"],
    [": > .git/info/exclude", "notes.md"],
  ])("is kept and named: %s", async (command, path) => {
    using w = new Repository({ ".gitignore": ".env\n", "a.txt": "a\n" });
    w.write(".git/info/exclude", "notes.md\n");
    for (const each of [".env", "../Downloads/spec.md", "notes.md"]) w.write(each, "only copy\n");
    await w.prompt(bash(`${command}; echo new > new.txt`));
    expect((await w.command("/undo")).stdout).toContain(`Kept:\n  ${path}: older than the command`);
    expect([w.text(path), w.has("new.txt")]).toEqual([expect.stringContaining("only copy"), false]);
  });

  test.each([
    [".env", "sed s/only/ONLY/ .env > copy.txt && rm .env"],
    ["../My Files/spec.md", "mv '../My Files/spec.md' copy.txt; sed -i s/only/ONLY/ copy.txt"],
  ])("is removed if it looks new, but then the %s that it was made from comes back", async (source, command) => {
    using w = new Repository({ ".gitignore": ".env\n" });
    w.write(source, "only copy\n");
    await w.prompt(bash(command));
    await w.command("/undo");
    expect([w.text(source), w.status()]).toEqual(["only copy\n", ""]);
  });

  test.each([
    ["data/a.csv", ["tar czf data.tgz data && rm -r data"]],
    ["../Downloads/a.csv", ["cd ../Downloads; gzip -c a.csv > ../project/a.gz; rm *.csv"]],
    [".env", ["cp .env old.txt", "echo new > .env"]],
    [".env", ["cp .env old.txt; echo new > .env"]],
  ])("is removed only as %s comes back, after %p", async (source, commands) => {
    using w = new Repository({ ".gitignore": ".env\ndata/\n" });
    w.write(source, "only copy\n");
    await w.prompt(...commands.map(bash));
    await w.command("/undo");
    expect([w.text(source), w.status()]).toEqual(["only copy\n", ""]);
  });

  test.each([
    ["data", ["cp -r data copy", 'f=dat; rm -r "$f"a']],
    [".env", ["sh ../pack.sh .en v"]],
    ["many", ["tar czf copy many && rm -r many"]],
    ["a file in many/deep", ["sh ../pack.sh many/deep/ a"]],
    ["large.bin", ["gzip -c large.bin > copy; rm large.bin"]],
    ["/outside", ["tar czf copy ../outside && rm -r ../outside"]],
  ])("is kept and named if it may be all that is left of %s", async (source, commands) => {
    using w = new Repository({ ".gitignore": ".env\ndata/\nmany/\n" });
    w.write("../pack.sh", 'gzip -c "$1$2" > copy; rm "$1$2"');
    for (const path of [".env", "data/a.csv", "many/deep/a"]) w.write(path, "only copy\n");
    for (let n = 0; n < 510; n++) w.write(`${source === "/outside" ? "../outside" : "many"}/${n}`, "only copy\n");
    if (source === "large.bin") w.write(source, Buffer.alloc(11 * 1024 ** 2));
    await w.prompt(...commands.map(bash));
    expect((await w.command("/undo")).stdout).toMatch(
      new RegExp(`copy.*: it may be all that is left of .*${source}\n`),
    );
    expect(w.has("copy")).toBe(true);
  });

  test("is removed if the ignored file that went was empty, and that comes back", async () => {
    using w = new Repository({ ".gitignore": "*.log\n" });
    w.write("empty.log", "");
    await w.prompt(bash("rm empty.log; echo new > new.txt"));
    await w.command("/undo");
    expect([w.text("empty.log"), w.status()]).toEqual(["", ""]);
  });

  test("is saved first, though write made it, if its source may be gone", async () => {
    using w = new Repository({ ".gitignore": "data/\n" });
    w.write("data/notes.md", "only copy\n");
    await w.prompt(call("write", { path: "notes.md", content: "only copy\n" }), bash("git clean -fdX"));
    const [folder] = savedIn((await w.command("/undo")).stdout);
    expect([w.status(), w.text(`${folder}/notes.md`)]).toEqual(["", "only copy\n"]);
  });

  test("is removed if ignored folders only gained files, or were rebuilt", async () => {
    using w = new Repository({ ".gitignore": "cache/\ndist/\n" });
    for (const path of ["cache/old", "dist/old"]) w.write(path, "built\n");
    await w.prompt(bash('echo new > new.txt; touch cache/new; d=dis; rm -r "$d"t; mkdir dist'));
    await w.command("/undo");
    expect(w.status()).toBe("");
  });

  test("is saved privately if its source vanished out of sight, and outlives the checkpoints", async () => {
    using w = new Repository();
    w.write("../Downloads/spec.md", "only copy\n");
    w.write("../pack.sh", "mkdir docs; sed s/only/ONLY/ ../Downloads/spec.md > docs/copy; rm ../Downloads/spec.md");
    await w.prompt(bash("sh ../pack.sh"));
    const [folder] = savedIn((await w.command("/undo")).stdout);
    await Bun.$`rm -r ${w.agentDir}/checkpoints`;
    await w.prompt(bash("true"));
    const modes = [folder, `${folder}/docs/copy`].map((path) => statSync(path).mode & 0o777);
    expect([w.status(), w.text(`${folder}/docs/copy`), modes]).toEqual(["", "ONLY copy\n", [0o700, 0o600]]);
  });

  test("stays if it cannot be saved", async () => {
    using w = new Repository();
    await w.prompt(bash("echo new > new.txt"));
    w.config("undone", "a file in the way");
    expect(await w.command("/undo")).toMatchObject({ code: 1, stderr: expect.stringContaining("must be saved in") });
    expect(w.status()).toBe("?? new.txt\n");
  });

  test("goes back where it came from, if that is in the project", async () => {
    using w = new Repository({ "src/a.txt": "a\n", "src/b.txt": "b\n" });
    await w.prompt(bash("mv src lib; echo more >> lib/b.txt"));
    await w.command("/undo");
    expect([w.status(), w.has("lib")]).toEqual(["", false]);
  });
});

describe.concurrent("somebody else's work", () => {
  test("stays if it was saved between two calls, also in a file that both changed", async () => {
    using w = new Repository({ "a.txt": "1\n2\n3\n4\n5\n" });
    mkdirSync(join(w.project, "empty"));
    const save = () => {
      w.write("chapter.md", "mine\n");
      w.write("a.txt", w.text("a.txt").replace("3", "mine"));
      return bash("echo last >> a.txt; touch empty/new");
    };
    await w.prompt(...rewrite("a.txt", "first\n2\n3\n4\n5\n"), save);
    await w.command("/undo");
    expect([w.text("a.txt"), w.text("chapter.md")]).toEqual(["1\n2\nmine\n4\n5\n", "mine\n"]);
    expect(readdirSync(join(w.project, "empty"))).toEqual([]);
  });

  test("is saved, and the place named, if it was done while a command ran", async () => {
    using w = new Repository({ "a.txt": "a\n" });
    const command = bash("touch ../began; until [ -e ../done ]; do sleep 0.02; done");
    const prompt = w.prompt(command, call("write", { path: "agent.txt", content: "x" }));
    await until("the command", () => w.has("../began"));
    for (const path of ["a.txt", "new.txt", "../done"]) w.write(path, "mine\n");
    await prompt;
    const [folder] = savedIn((await w.command("/undo")).stdout);
    expect([readdirSync(folder).sort(), w.text(`${folder}/a.txt`)]).toEqual([["a.txt", "new.txt"], "mine\n"]);
  });

  test("comes back if the agent wrote over it", async () => {
    using w = new Repository();
    await w.prompt(bash("echo agent > a.txt"), () => w.write("a.txt", "mine\n") && bash("rm a.txt"));
    expect((await w.command("/undo")).stdout).toContain("a.txt: somebody else changed it");
    expect(w.text("a.txt")).toBe("mine\n");
  });

  test("stays if it was saved while the agent waited for a subagent", async () => {
    using w = new Repository();
    const parent = [
      call("subagent", { agent: "worker", task: "CHILD", context: "fresh" }),
      call("subagent", { action: "wait" }),
    ];
    await w.run(["-p", "go"], async ({ messages, result }) => {
      if (!messages[0].text.includes("CHILD")) return parent.shift() ?? { text: "done" };
      if (result) return { text: "done" };
      await until("the wait", () => parent.length === 0);
      await Bun.sleep(100);
      return w.write("mine.txt", "mine") && bash("touch child.txt");
    });
    await w.command("/undo");
    expect(w.status()).toBe("?? mine.txt\n");
  });

  test("stays if it was saved while a guard held the command", async () => {
    using w = new Repository();
    w.config(
      "extensions/slow.ts",
      `export default (pi) => pi.on("tool_call", async () => void (await Bun.write("mine.txt", "mine")));`,
    );
    await w.prompt(bash("touch agent.txt"));
    await w.command("/undo");
    expect(w.status()).toBe("?? mine.txt\n");
  });

  test.each([call("write", { path: "other.txt", content: "x" }), bash("echo x > other.txt")])(
    "stays if another session did it while our command ran (%#)",
    async (step) => {
      using w = new Repository();
      const ours = bash("touch ours.txt; until [ -e ../done ]; do sleep 0.02; done");
      w.model.play(({ messages, result }) =>
        result ? { text: "ok" } : messages[0].text.includes("OURS") ? ours : step,
      );
      const run = (session: string, prompt: string) => {
        const child = w.spawn(["--session", `../${session}.jsonl`, "-p", prompt]);
        child.stdin.end();
        return child.exited;
      };
      const first = run("ours", "OURS");
      await until("our command", () => w.has("ours.txt"));
      await run("other", "OTHER");
      w.write("../done", "");
      await first;
      const { stdout } = await w.run(["--session", "../ours.jsonl", "-p", "/undo"]);
      expect([stdout, w.status()]).toEqual([expect.stringContaining("other.txt: another session"), "?? other.txt\n"]);
    },
  );

  test.each([".", "nested"])("on another branch is not written over (in %s)", async (folder) => {
    using w = new Repository();
    const repository = join(w.project, folder);
    w.write(`${folder}/a.txt`, "main\n");
    const commit = () => git(repository, "add", "-A") + git(repository, "commit", "-qm", "x");
    git(repository, "init", "-q");
    commit();
    git(repository, "checkout", "-qb", "release");
    w.write(`${folder}/a.txt`, "release\n");
    commit();
    git(repository, "checkout", "-q", "-");
    await w.prompt(bash(`git -C ${folder} checkout -q release`));
    expect(await w.command("/undo")).toMatchObject({ code: 1, stderr: expect.stringContaining("is now on release") });
    expect(git(repository, "status", "--porcelain")).toBe("");
  });
});

describe.concurrent("what edit and write changed", () => {
  test("comes back in ignored files, outside the project, and past the size limit of snapshots", async () => {
    using w = new Repository({ ".gitignore": "*.local\n" });
    const large = `${"x".repeat(99)}\n`.repeat(110_000);
    for (const path of ["a.local", "../outside.txt"]) w.write(path, "before\n");
    w.write("large.txt", large);
    await w.prompt(
      ...rewrite("a.local", "after\n"),
      bash("echo more >> a.local"),
      ...rewrite("../outside.txt", "after\n"),
      call("write", { path: "../new/made.txt", content: "x" }),
      call("read", { path: "large.txt:1-1" }),
      ({ result }) => call("edit", { input: `${result.match(/\[.*#\w+\]/)[0]}\nreplace 1..1:\n+y` }),
    );
    expect((await w.command("/undo")).stdout).toContain("Restored 4 files");
    expect([w.text("a.local"), w.text("../outside.txt"), w.has("../new")]).toEqual(["before\n", "before\n", false]);
    expect(w.text("large.txt") === large).toBe(true);
  });

  test("is saved too if a patch only moved it there, or another tool wrote it", async () => {
    using w = new Repository({ "a.txt": "mine\n" });
    w.config(
      "extensions/fetch.ts",
      `export default (pi) => pi.registerTool({ name: "fetch_in", label: "", description: "", parameters: { type: "object" },
         execute: async (_id, _input, _signal, _update, ctx) => {
           await ctx.changeFiles([{ path: "../c.txt", after: { bytes: Buffer.from("theirs") } }]);
           return { content: [] };
         } });`,
    );
    await w.prompt(call("edit", { input: "*** Update File: a.txt\n*** Move to: b.txt" }), call("fetch_in", {}));
    const [moved] = savedIn((await w.command("/undo b.txt")).stdout);
    const [other] = savedIn((await w.command("/undo")).stdout);
    expect([w.text(`${moved}/b.txt`), w.text(`${other}/outside-project/${w.root}/c.txt`)]).toEqual([
      "mine\n",
      "theirs",
    ]);
  });

  test("comes back with its hard links", async () => {
    using w = new Repository({ "a.txt": "one\n" });
    linkSync(join(w.project, "a.txt"), join(w.root, "twin.txt"));
    await w.prompt(...rewrite("a.txt", "two\n"));
    expect(savedIn((await w.command("/undo")).stdout)).toEqual([]);
    expect([w.text("a.txt"), w.text("../twin.txt")]).toEqual(["one\n", "one\n"]);
  });

  test("includes a database row, and what a formatter then did", async () => {
    using w = new Repository({ "a.txt": "one\n" });
    const query = (sql: string) => {
      using database = new Database(join(w.project, "app.db"));
      return database.query(sql).values();
    };
    query("CREATE TABLE notes (id INTEGER PRIMARY KEY, body TEXT)");
    w.config(
      "extensions/format.ts",
      `export default (pi) => pi.on("tool_result", async ({ input }) => void (input.content === "two" && await Bun.write("a.txt", "TWO")));`,
    );
    await w.prompt(call("write", { path: "app.db:notes", content: '{"body":"x"}' }), ...rewrite("a.txt", "two"));
    expect([w.text("a.txt"), query("SELECT body FROM notes")]).toEqual(["TWO", [["x"]]]);
    await w.command("/undo");
    expect([w.text("a.txt"), query("SELECT body FROM notes")]).toEqual(["one\n", []]);
  });

  test("comes back outside git too, where the report says what is not covered", async () => {
    using w = new Workspace();
    w.write("a.txt", "before\n");
    await w.run(["-p", "go"], rewrite("a.txt", "after\n"));
    expect((await w.run(["-c", "-p", "/undo"])).stdout).toContain("What commands changed is not covered");
    expect(w.text("a.txt")).toBe("before\n");
  });
});

describe.concurrent("an undo", () => {
  test("that cannot write changes nothing and exits with 1, and the next one finishes it", async () => {
    using w = new Repository({ "a.txt": "a\n", "b.txt": "b\n" });
    chmodSync(join(w.project, "b.txt"), 0o444);
    await w.prompt(bash("touch first.txt"));
    await w.prompt(bash("echo 2 > a.txt; chmod +w b.txt; echo 2 > b.txt; chmod -w b.txt"));
    expect(await w.command("/undo")).toMatchObject({ code: 1, stderr: expect.stringContaining("b.txt is read-only") });
    expect(w.text("a.txt")).toBe("2\n");
    chmodSync(join(w.project, "b.txt"), 0o644);
    await w.command("/undo");
    expect(w.status()).toBe("?? first.txt\n");
    await w.command("/redo");
    expect([w.text("a.txt"), w.text("b.txt")]).toEqual(["2\n", "2\n"]);
  });

  test("that is killed after it wrote is finished by the next, and can still be redone", async () => {
    using w = new Repository({ "a.txt": "a\n" });
    await w.prompt(bash("echo 2 > a.txt"));
    const kill = w.write(
      "../kill.ts",
      `export default (pi) => pi.on("file_change", () => process.kill(process.pid, 9));`,
    );
    await w.run(["-e", kill, "-c", "-p", "/undo"]);
    const { code, stdout } = await w.command("/undo");
    expect([code, w.text("a.txt"), w.text(`${savedIn(stdout)[0]}/a.txt`)]).toEqual([0, "a\n", "2\n"]);
    const [folder] = savedIn((await w.command("/redo")).stdout);
    expect([w.text("a.txt"), w.text(`${folder}/a.txt`)]).toEqual(["2\n", "a\n"]);
  });

  test("of one file leaves the rest, shows in /diff, and can be redone", async () => {
    using w = new Repository({ "a.txt": "a\n", "b.txt": "b\n" });
    await w.prompt(bash("echo 2 > a.txt; echo 2 > b.txt"));
    await w.command("/undo a.txt");
    expect([w.status(), (await w.command("/diff")).stdout]).toEqual([
      " M b.txt\n",
      expect.not.stringContaining("a.txt"),
    ]);
    await w.command("/redo");
    expect(w.text("a.txt")).toBe("2\n");
    await w.command("/undo b.txt");
    await w.command("/undo");
    expect(w.status()).toBe("");
  });
});

test("/diff uncommitted shows anybody's changes, with the line ends of a checkout", async () => {
  using w = new Repository({ ".gitattributes": "* text eol=crlf\n", "a.txt": "1\r\n2\r\n", "same.txt": "x\r\n" });
  w.write("a.txt", "1\r\nmine\r\n");
  w.write("new.txt", "new\n");
  utimesSync(join(w.project, "same.txt"), 0, 0);
  const { stdout } = await w.command("/diff uncommitted");
  expect(stdout).toContain("changed 2 files:\n  a.txt  +1 -1\n  new.txt  +1 -0  (created)\n");
});

test("headless /diff passes no escape sequence from a file to a terminal", async () => {
  using w = new Repository();
  await w.prompt(bash("printf '\\033]0;TITLE\\007text\\n' > a.txt"));
  let shown = "";
  const terminal = { data: (_, bytes) => (shown += Buffer.from(bytes)) };
  await Bun.spawn([...w.agent, "-c", "-p", "/diff"], { cwd: w.project, env: w.env, terminal }).exited;
  await until("the diff", () => shown.includes("text"));
  expect(shown).not.toContain("\x1b]0;");
});

test.each(["before", "after"])(
  "a database that a program opened %s the change is kept whole, and named",
  async (when) => {
    using w = new Repository();
    const open = () => new Database(join(w.project, "a.db"));
    let app = open();
    app.run("PRAGMA journal_mode = WAL; CREATE TABLE u(id INTEGER PRIMARY KEY, name); INSERT INTO u VALUES (1, 'a')");
    if (when === "after") app.close();
    await w.prompt(...rewrite("a.db:u:1", JSON.stringify({ name: "long ".repeat(4000) })));
    if (when === "after") app = open();
    app.run("INSERT INTO u VALUES (2, 'mine')");
    expect((await w.command("/undo")).stdout).toContain("Kept:\n  a.db: it is a SQLite database");
    app.close();
    using later = open();
    expect(later.query("SELECT length(name) FROM u").values()).toEqual([[20_000], [4]]);
  },
);

test("what the model types into a job is undone as a command is", async () => {
  using w = new Repository({ "a.txt": "a\n" });
  const input = call("job", { action: "input", text: "rm a.txt; echo gone", pattern: "gone" });
  await w.prompt(call("bash", { command: "sh", background: true }), input);
  expect(w.has("a.txt")).toBe(false);
  await w.command("/undo");
  expect(w.status()).toBe("");
});

test("a formatter's work after `replace all` is undone with it", async () => {
  using w = new Repository({ "a.txt": "old\n" });
  w.config(
    "extensions/format.ts",
    `import { appendFileSync } from "node:fs";
     export default (pi) => pi.on("tool_result", () => appendFileSync("a.txt", "formatted\\n"));`,
  );
  await w.prompt(call("edit", { input: 'replace all "old" in .:\n+new' }));
  expect(w.text("a.txt")).toBe("new\nformatted\n");
  await w.command("/undo");
  expect(w.status()).toBe("");
});

test("after /undo, write does not discard lines that the model read only in the undone prompt", async () => {
  using w = new Repository({ "a.txt": "one\n" });
  const rpc = new Rpc(w);
  for (const text of ["one\n", "one\nmine\n"]) {
    w.write("a.txt", text);
    w.model.play([call("read", { path: "a.txt" })]);
    await rpc.prompt("look");
  }
  await rpc.send("prompt", { message: "/undo" });
  await until("the undo", () => JSON.stringify(rpc.records).includes("Undid"));
  w.model.play([call("write", { path: "a.txt", content: "ONE\n" })]);
  await rpc.prompt("shout");
  expect([w.model.last.result, w.text("a.txt")]).toEqual([expect.stringContaining("changed_since"), "one\nmine\n"]);
});

test.skipIf(process.getuid?.() === 0)(
  "with a read-only agent directory, an undo saves its copies in .git",
  async () => {
    using w = new Repository();
    chmodSync(w.agentDir, 0o500);
    const { stdout } = await w.run(["--no-session", "-p", "go", "/undo"], [bash("echo x > a.txt")]);
    chmodSync(w.agentDir, 0o700);
    const [folder] = savedIn(stdout);
    expect([w.status(), folder, w.text(`${folder}/a.txt`)]).toEqual(["", expect.stringContaining("/.git/"), "x\n"]);
  },
);
