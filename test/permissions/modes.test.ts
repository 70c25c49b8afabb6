import { expect, test } from "bun:test";
import { existsSync, symlinkSync } from "node:fs";
import { Rpc } from "../support/rpc.ts";
import { call, until, Workspace } from "../support/workspace.ts";

const bash = (command: string) => call("bash", { command });
const made = (w: Workspace, ...paths: string[]) => paths.filter((path) => existsSync(`${w.project}/${path}`));
const deny = { permissions: { deny: ["Bash(touch:*)", "Read(./private/**)"] } };

/** The parent starts a child, which makes this call. */
function delegating(reply) {
  return ({ messages }) => {
    if (messages.some(({ role }) => role === "assistant")) return { text: "done" };
    return messages[0].text === "go" ? call("subagent", { agent: "worker", task: "work", context: "fresh" }) : reply;
  };
}

async function answer(rpc: Rpc, nth: number, label: string) {
  const question = await until("a question", () => rpc.records.filter(({ method }) => method === "select")[nth]);
  const value = question.options.find((option) => option.startsWith(label));
  rpc.write(JSON.stringify({ type: "extension_ui_response", id: question.id, value }));
  return question.title;
}

test("deny holds for commands, scripts, searches and the first request's map, with extensions off too", async () => {
  using w = new Workspace({ settings: deny });
  w.write("private/salaries.txt", "PLAN hidden\n");
  w.write("b.txt", "PLAN open\n");
  symlinkSync(`${w.project}/private`, `${w.project}/link`);
  await w.run(
    ["--tools", "bash,read,search,find,edit,codemode", "-p", "go"],
    [
      bash("true && touch x"),
      bash("echo 'touch x' > allowed"),
      call("codemode", { code: 'await tools.bash({ command: "touch y" })' }),
      call("search", { pattern: "PLAN" }),
      call("search", { pattern: "PLAN", paths: ["link"] }),
      call("find", { paths: ["**/*.txt"] }),
      call("edit", { input: "replace all /PLAN/ in .:\n+DONE" }),
    ],
  );
  expect(w.model.last.raw).toContain("PLAN open");
  expect(w.model.last.raw).not.toMatch(/salaries|PLAN hidden/);
  expect([w.text("private/salaries.txt"), w.text("b.txt")]).toEqual(["PLAN hidden\n", "DONE open\n"]);
  await w.run(["--no-extensions", "-p", "go"], [bash("touch z")]);
  expect(made(w, "x", "y", "z", "allowed")).toEqual(["allowed"]);
});

test("deny holds for a child, and when an extension takes /plan and /permissions", async () => {
  using w = new Workspace({ settings: deny });
  const source = 'export default (pi) => ["plan", "permissions"].map((n) => pi.registerCommand(n, { handler() {} }));';
  await w.run(["-e", w.write("../own.ts", source), "-p", "go"], delegating(bash("touch x")));
  expect(w.model.requests.some(({ result }) => result.includes("Bash(touch:*) denies"))).toBe(true);
  expect(made(w, "x")).toEqual([]);
});

test("a project only tightens the rules until it is trusted", async () => {
  using w = new Workspace({ settings: { permissions: { mode: "ask", allow: ["Bash(touch:*)"], deny: ["Edit(d)"] } } });
  w.write(".atomic/settings.json", '{"permissions":{"mode":"full","allow":["Bash"],"deny":["Bash(touch a)"]}}');
  w.write(".claude/settings.json", '\ufeff{"permissions":{"defaultMode":"auto","deny":["Bash(touch b)"]}}\r\n');
  w.write(".claude/settings.local.json", '{"permissions":{"deny":["Bash(touch c)"]}}');
  const script = ["touch a", "touch b", "touch c", "touch d", "touch e", "mkdir f"].map(bash);
  await w.run(["--no-approve", "-p", "go"], script);
  expect(made(w, ..."abcdef")).toEqual(["e"]);
  await w.run(["--approve", "-p", "go"], script);
  expect(made(w, ..."abcdef")).toEqual(["e", "f"]);
});

test("a wrong mode or rule is named, and nothing runs", async () => {
  using w = new Workspace({ settings: { permissions: { deny: ["Bash(touch"] } } });
  const rule = await w.run(["-p", "go"], [bash("touch x")]);
  expect([rule.code, w.model.requests.length]).toEqual([1, 0]);
  expect(rule.stderr).toMatch(/settings\.json.*deny.*Bash\(git push/);
  expect((await w.run(["--permissions", "plna", "-p", "go"])).stderr).toContain("full, sandbox, ask, plan");
});

test("plan mode looks and does not touch, outlasts a resume, and ends with /plan", async () => {
  using w = new Workspace();
  w.write("a.txt", "SEEN");
  const script = [call("write", { path: "x", content: "" }), bash("touch y"), bash("cat a.txt")];
  await w.run(["--permissions", "plan", "-p", "go"], script);
  await w.run(["-c", "-p", "go"], script);
  expect([w.model.last.result, made(w, "x", "y")]).toEqual(["SEEN", []]);
  expect(w.model.last.raw.split("Plan mode: read")).toHaveLength(2);
  await w.run(["-c", "-p", "/plan", "go"], script);
  expect(made(w, "x", "y")).toEqual(["x", "y"]);
});

test("ask mode, with nobody to ask, runs only what is allowed", async () => {
  using w = new Workspace({ settings: { permissions: { allow: ["Bash(mkdir:*)", "Edit(./**/*.md)"] } } });
  const { Database } = await import("bun:sqlite");
  using database = new Database(`${w.project}/a.db`);
  database.run("create table t (a)");
  const writes = ["yes.md", "no.txt", ".atomic/prompts/no.md"].map((path) => call("write", { path, content: "" }));
  const row = call("write", { path: "a.db:t", content: '{"a":1}' });
  await w.run(["--permissions", "ask", "-p", "go"], [...writes, row, bash("mkdir yes"), bash("mkdir a; touch no")]);
  expect(made(w, "yes", "a", "no", "yes.md", "no.txt", ".atomic/prompts")).toEqual(["yes", "yes.md"]);
  expect(database.query("select * from t").all()).toEqual([]);
  expect(w.model.last.result).toContain("add Bash(touch no) to permissions.allow");
});

test("a child's question reaches the user, Always is saved, and the mode outlasts a new session", async () => {
  using w = new Workspace();
  const rpc = new Rpc(w);
  await rpc.send("prompt", { message: "/permissions ask" });
  await rpc.send("new_session");
  w.model.play(delegating(bash("mkdir -p x")));
  const done = rpc.prompt("go");
  expect(await answer(rpc, 0, "Always")).toMatch(/mkdir -p x.*Asked by/s);
  await done;
  await until("the command", () => made(w, "x")[0]);
  expect(JSON.parse(w.text(`${w.agentDir}/settings.json`)).permissions).toEqual({
    projects: { [w.project]: ["Bash(mkdir -p x)"] },
  });
});

test("a saved approval counts in its own project only", async () => {
  using w = new Workspace();
  const projects = { [w.project]: ["Bash(mkdir x)"], [w.home]: ["Bash(mkdir y)"] };
  w.config("settings.json", { ...JSON.parse(w.text(`${w.agentDir}/settings.json`)), permissions: { projects } });
  await w.run(["--permissions", "ask", "-p", "go"], [bash("mkdir x"), bash("mkdir y")]);
  expect(made(w, "x", "y")).toEqual(["x"]);
});

test.each([[[]], [["--worktree", "try"]]])(
  "a repository's uncommitted deny rules hold in a subfolder, with %j",
  async (args) => {
    using w = new Workspace({ settings: { permissions: { deny: ["Read(./own.txt)"] } } });
    for (const path of ["private/a", "app/own.txt"]) w.write(path, "HIDDEN");
    const commit = "git init -q && git add -A && git -c user.name=a -c user.email=a@example.test commit -qm c";
    Bun.spawnSync(["sh", "-c", commit], { cwd: w.project, env: w.env });
    w.write(".claude/settings.local.json", JSON.stringify(deny));
    const paths = ["../private/a", "own.txt", `${w.project}/private/a`, `${w.project}/app/own.txt`];
    w.model.play([bash("touch x"), ...paths.map((path) => call("read", { path }))]);
    await Bun.spawn([...w.agent, ...args, "-p", "go"], {
      cwd: `${w.project}/app`,
      env: w.env,
      stdout: "ignore",
      stderr: "ignore",
    }).exited;
    expect(w.model.last.raw.match(/denies this|HIDDEN/g)).toEqual(Array(5).fill("denies this"));
  },
);

test("a denied file does not arrive by an import, a command's @file or !, or as a folder's instructions", async () => {
  using w = new Workspace({ settings: deny });
  for (const name of ["a", "b", "AGENTS.md"]) w.write(`private/${name}`, "HIDDEN");
  w.write("open.md", "OPEN_TEXT");
  w.write("CLAUDE.md", "@private/a @open.md");
  w.write(".claude/commands/look.md", "Look at @private/b !`cat private/a` !`echo OPEN_$((6*7))`");
  await w.run(["--approve", "-p", "/look"], [call("bash", { command: "pwd", cwd: "private" })]);
  expect(w.model.last.raw.match(/OPEN_\w+|HIDDEN/g)).toEqual(["OPEN_TEXT", "OPEN_42"]);
});

test("a sandbox that cannot start is refused with the remedy", async () => {
  using w = new Workspace();
  w.env.PATH = w.home;
  const { code, stderr } = await w.run(["--permissions", "sandbox", "-p", "go"]);
  expect([code, w.model.requests.length]).toEqual([1, 0]);
  expect(stderr).toContain("The sandbox cannot start");
});
