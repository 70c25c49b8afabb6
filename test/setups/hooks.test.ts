import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { Rpc } from "../support/rpc.ts";
import { call, jsonLines, until, Workspace } from "../support/workspace.ts";

const on = (matcher: string, command: string, more = {}) => ({
  matcher,
  hooks: [{ type: "command", command, ...more }],
});
const prints = (output: object) => `echo '${JSON.stringify({ hookSpecificOutput: output })}'`;
const has = (w: Workspace, name: string) => existsSync(join(w.project, name));

test("what a PreToolUse hook does decides whether the call runs", async () => {
  const cases: [name: string, command: string, more: object, runs: boolean][] = [
    ["two", "echo NOT_TODAY >&2; exit 2", {}, false],
    ["deny", prints({ permissionDecision: "deny" }), {}, false],
    ["ask", prints({ permissionDecision: "ask" }), {}, false],
    ["allow", prints({ permissionDecision: "allow" }), {}, true],
    ["crash", "echo OOPS >&2; exit 1", {}, true],
    ["closed", "exit 1", { onFailure: "block" }, false],
    ["garbled", "echo '{no}'", {}, false],
    ["slow", "sleep 30", { timeout: 0.05 }, false],
    ["missing", "./no-such-guard", {}, false],
    ["unstarted", "./no-such-guard", { args: [] }, false],
    ["killed", "kill -9 $$", {}, false],
    ["optional", "./no-such-guard", { onFailure: "continue" }, true],
    ["renamed", prints({ updatedInput: { command: "touch other" } }), {}, false],
  ];
  const PreToolUse = cases.map(([name, command, more]) => on("Bash", command, { ...more, if: `Bash(touch ${name})` }));
  using w = new Workspace({ settings: { hooks: { PreToolUse: [...PreToolUse, on("Bas|Edit", "exit 2")] } } });
  w.write(".atomic/settings.json", JSON.stringify({ hooks: { PreToolUse: [on("*", "touch project")] } }));
  const { stderr } = await w.run(
    ["--approve", "-p", "go"],
    cases.map(([name]) => call("bash", { command: `touch ${name}` })),
  );
  expect(cases.map(([name]) => [name, has(w, name)])).toEqual(cases.map(([name, , , runs]) => [name, runs]));
  expect(has(w, "other") && has(w, "project")).toBe(true);
  expect(w.model.requests[1]!.result).toContain("NOT_TODAY");
  expect(stderr).toContain("OOPS");
  expect(stderr).toContain('set "onFailure": "continue"');
});

test("each event gets Claude Code's input, and what its hooks say reaches the model", async () => {
  const log = (then: string) => `cat >> "$CLAUDE_PROJECT_DIR/log"; echo >> log; ${then}`;
  const hooks = {
    SessionStart: [on("startup", log("echo START_NOTE"))],
    UserPromptSubmit: [on("", log("echo PROMPT_NOTE"))],
    PreToolUse: [on("Edit|Write", log(prints({ additionalContext: "PRE_NOTE" })))],
    PostToolUse: [on("Edit", log("echo LINT_NOTE >&2; exit 2"))],
    Stop: [on("", log(`grep -q 'active":true' log || { echo STOP_NOTE >&2; exit 2; }`))],
    Notification: [on("", log(""))],
    SessionEnd: [on("", log(""))],
  };
  using w = new Workspace({ settings: { hooks } });
  w.write(".atomic/settings.json", JSON.stringify({ hooks: { Stop: [on("", "touch untrusted")] } }));
  const file_path = w.write("a.txt", "one\n");
  await w.run(["-p", "go"], [call("edit", { input: "append to a.txt:\n+two" })]);
  expect(jsonLines(w.text("log"))).toMatchObject([
    { hook_event_name: "SessionStart", source: "startup", cwd: w.project },
    { hook_event_name: "UserPromptSubmit", prompt: "go" },
    { hook_event_name: "PreToolUse", tool_name: "Edit", tool_input: { file_path, new_string: "two" } },
    { hook_event_name: "PostToolUse", tool_input: { file_path } },
    { hook_event_name: "Stop", stop_hook_active: false },
    { hook_event_name: "Stop", stop_hook_active: true },
    { hook_event_name: "SessionEnd" },
  ]);
  for (const note of ["START", "PROMPT", "PRE", "LINT", "STOP"]) expect(w.model.last.raw).toContain(`${note}_NOTE`);
  expect(has(w, "untrusted")).toBe(false);
});

test("hooks guard a subagent's calls", async () => {
  using w = new Workspace({
    settings: { hooks: { PreToolUse: [on("Bash", "exit 2")], SubagentStop: [on("helper", "touch ended")] } },
  });
  w.config("agents/helper.md", "---\ndescription: Helps\n---\nCHILD");
  await w.run(["-p", "go"], ({ index, system, result }) => {
    if (system.includes("CHILD") && !result) return call("bash", { command: "touch x" });
    return index === 0 ? call("subagent", { agent: "helper", task: "work" }) : { text: "done" };
  });
  expect([has(w, "x"), has(w, "ended")]).toEqual([false, true]);
});

test.each([
  [{ UserPromptSubmit: [on("", "echo NO_SECRETS >&2; exit 2")] }, "NO_SECRETS"],
  [{ PreTooluse: [] }, "the events are"],
  [{ PreToolUse: [on("(", "true")] }, "regular expression"],
  [{ PreToolUse: [on("", "", { type: "prompt" })] }, 'only hooks of the type "command"'],
])("nothing is sent with %j", async (hooks, message) => {
  using w = new Workspace({ settings: { hooks } });
  expect((await w.run(["-p", "go"])).stderr).toContain(message);
  expect(w.model.requests).toEqual([]);
});

test("a script whose prompt is refused fails", async () => {
  using w = new Workspace({ settings: { hooks: { UserPromptSubmit: [on("", "exit 2")] } } });
  expect([(await w.run(["-p", "go"])).code, w.model.requests]).toEqual([1, []]);
});

test("a hook's question about a child's call reaches the user", async () => {
  using w = new Workspace({ settings: { hooks: { PreToolUse: [on("Bash", prints({ permissionDecision: "ask" }))] } } });
  w.model.play(({ messages }) => {
    if (messages.length > 1) return { text: "done" };
    const delegation = call("subagent", { agent: "worker", task: "work", context: "fresh" });
    return messages[0].text === "go" ? delegation : call("bash", { command: "touch x" });
  });
  const rpc = new Rpc(w);
  await rpc.send("prompt", { message: "go" });
  const { id, message } = await until("a question", () => rpc.records.find(({ method }) => method === "confirm"));
  expect([message, has(w, "x")]).toEqual([expect.stringContaining("touch x"), false]);
  rpc.write(JSON.stringify({ type: "extension_ui_response", id, confirmed: true }));
  await until("the command", () => has(w, "x"));
});

test("an Edit hook hears of each file that was changed, whatever the tool", async () => {
  const PostToolUse = [on("Edit|Write", "cat >> log; echo >> log")];
  using w = new Workspace({ settings: { hooks: { PostToolUse } } });
  const tool = w.write(
    "../tool.ts",
    `export default (pi) => pi.registerTool({ name: "make", description: "Makes", parameters: { type: "object" },
      execute: (_id, _input, _signal, _update, ctx) => ctx.changeFiles([{ path: ctx.cwd + "/b.txt", after: { bytes: Buffer.from("one") } }]).then(() => ({ content: [] })) })`,
  );
  await w.run(
    ["-e", tool, "-p", "go"],
    [
      call("write", { path: "a.txt", content: "one" }),
      call("make", {}),
      call("edit", { input: "replace all /one/ in *.txt:\n+two" }),
    ],
  );
  const names = ["a.txt", "b.txt", "a.txt", "b.txt"].map((name) => join(w.project, name));
  expect(jsonLines(w.text("log")).map(({ tool_input }) => tool_input.file_path)).toEqual(names);
});

test("a guard that gave no verdict has not had its one run, and one on prompts drops the prompt", async () => {
  using w = new Workspace({ settings: { hooks: { PreToolUse: [on("", "./gone", { once: true })] } } });
  await w.run(["-p", "go"], [call("bash", { command: "touch a" }), call("bash", { command: "touch b" })]);
  expect([has(w, "a"), has(w, "b")]).toEqual([false, false]);
  using other = new Workspace({ settings: { hooks: { UserPromptSubmit: [on("", "./gone")] } } });
  expect([(await other.run(["-p", "go"])).code, other.model.requests.length]).toEqual([1, 0]);
});

test.each([true, false])(
  "a worktree runs the main checkout's uncommitted hooks if that is trusted: %p",
  async (trusted) => {
    using w = new Workspace();
    w.write("a.txt", "");
    const commit = "git init -q && git add -A && git -c user.name=a -c user.email=a@example.test commit -qm c";
    Bun.spawnSync(["sh", "-c", commit], { cwd: w.project, env: w.env });
    w.config("trust.json", { [w.project]: trusted });
    w.write("hooks/guard.sh", "if grep -q forbidden; then exit 2; fi");
    const hooks = {
      PreToolUse: [on("Bash", 'sh "$CLAUDE_PROJECT_DIR"/hooks/guard.sh')],
      Stop: [on("", 'touch "$CLAUDE_PROJECT_DIR/stopped"')],
    };
    w.write(".atomic/settings.json", JSON.stringify({ hooks }));
    const { stderr } = await w.run(
      ["--worktree", "try", "-p", "go"],
      ["forbidden", "free"].map((name) => call("bash", { command: `touch ${name}` })),
    );
    const made = ["forbidden", "free", "stopped"].filter((name) => existsSync(`${w.project}.worktrees/try/${name}`));
    expect(made).toEqual(trusted ? ["free", "stopped"] : ["forbidden", "free"]);
    expect(stderr.includes("its hooks do not run")).toBe(!trusted);
  },
);
