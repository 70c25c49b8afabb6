import { expect, test } from "bun:test";
import { Rpc } from "../support/rpc.ts";
import { call, jsonLines, until, Workspace } from "../support/workspace.ts";

const LISTED = ["subagent", "workflow", "web_search", "fetch_content", "get_search_content", "intercom"];

test("a plugin's tool is listed but not declared, runs in three ways, and leaves the tool list as it was", async () => {
  using w = new Workspace();
  const script = [
    call("subagent", { action: "list" }),
    call("call_tool", { name: "subagent", arguments: '{"action": "list"}' }),
    call("call_tool", { name: "subagent", action: "list" }),
  ];
  const { stdout } = await w.run(["--mode", "json", "-p", "go"], script);
  const [first, ...later] = w.model.requests;
  for (const name of LISTED) {
    expect(first.tools).not.toContain(name);
    expect(first.raw).toContain(`\\n${name} {`);
  }
  for (const { result, raw } of later) {
    expect(result).toContain("debugger");
    expect(JSON.parse(raw).tools).toEqual(JSON.parse(first.raw).tools);
  }
  const starts = jsonLines(stdout).filter(({ type }) => type === "tool_execution_start");
  expect(starts.map(({ toolName, args }) => [toolName, args])).toEqual(Array(3).fill(["subagent", { action: "list" }]));
});

test("wrong arguments are answered with the schema, but only if the model has not seen it", async () => {
  using w = new Workspace();
  const script = [
    call("call_tool", { name: "intercom", arguments: {} }),
    call("tool_search", { query: "intercom" }),
    call("bash", {}),
  ];
  await w.run(["-p", "go"], script);
  expect(w.model.requests.slice(1).map(({ result }) => result.includes("Arguments: {"))).toEqual([true, true, false]);
});

test("a guard sees the real name, and an excluded tool is neither listed nor run", async () => {
  using w = new Workspace();
  w.config(
    "extensions/guard.ts",
    `export default (pi) => pi.on("tool_call", ({ toolName }) => ({ block: true, reason: "saw " + toolName }));`,
  );
  const script = ["workflow", "subagent"].map((name) => call("call_tool", { name, arguments: { action: "list" } }));
  await w.run(["-xt", "subagent", "-p", "go"], script);
  expect(w.model.requests[0].raw).not.toContain("subagent {");
  expect(w.model.requests.slice(1).map(({ result }) => result)).toEqual([
    "saw workflow",
    expect.stringContaining("not available"),
  ]);
});

test.each([
  [["--tools", "+subagent"], {}],
  [["--tools", "read,subagent"], {}],
  [["-xt", "call_tool"], {}],
  [[], { defaultTools: ["+subagent"] }],
])("%j with the settings %j declares a tool in full", async (options, settings) => {
  using w = new Workspace({ settings });
  await w.run([...options, "-p", "go"]);
  expect(w.model.last.tools).toContain("subagent");
  expect(w.model.last.raw).not.toContain("subagent {");
});

test("the question tool is declared only where somebody can answer", async () => {
  using w = new Workspace();
  await w.run(["-p", "go"]);
  expect(w.model.last.tools).not.toContain("ask_user_question");
  await new Rpc(w).send("prompt", { message: "go" });
  await until("the question tool", () => w.model.last.tools.includes("ask_user_question"));
});
