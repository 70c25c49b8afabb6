import { expect, test } from "bun:test";
import { ToolPolicy } from "../../src/runtime/agent/tools/tool-policy.ts";
import { choosesTool, missingTools } from "../../src/runtime/tasks/tool-choice.ts";
import { mcpNamespace } from "../../src/tools/tool-matcher.ts";
import { call, Workspace } from "../support/workspace.ts";

const FOREIGN = `${mcpNamespace("日本")}__get`;
const MCP = ["mcp__my_db__query", "mcp__my_db2__query", FOREIGN];
const TOOLS = ["read", "bash", "search", "grep", "find", "web_search", "fetch_content", "call_tool", ...MCP];
const chosen = (choice, known = TOOLS) => known.filter((name) => choosesTool(choice, name, false, known));
const without = (left: string[]) => TOOLS.filter((name) => !left.includes(name));

test.each([
  ["*_search", ["web_search"]],
  ["grep", ["grep"]],
  ["BASH", ["bash"]],
  ["{read,f?nd}", ["read", "find"]],
  ["mcp", MCP],
  ["mcp:my-db", ["mcp__my_db__query"]],
  ["mcp:日本", [FOREIGN]],
  ["mcp__my-db", ["mcp__my_db__query"]],
  ["mcp__my-db__query", ["mcp__my_db__query"]],
  ["mcp__*__query", MCP.slice(0, 2)],
])("%s excludes exactly %j, on the command line and in a task", (item, excluded) => {
  const policy = new ToolPolicy({ excludeTools: [item] });
  expect(without(TOOLS.filter((name) => policy.allows(name)))).toEqual(excluded);
  expect(without(chosen({ excludedTools: [item] }))).toEqual(excluded);
});

test("a task's lists take other agents' names, unless a tool really has the name", () => {
  const tools = ["Read", "Grep", "Glob", "WebFetch", "mcp:my-db", "Teleport"];
  expect(chosen({ tools })).toEqual(["read", "search", "grep", "find", "fetch_content", "call_tool", MCP[0]]);
  expect(missingTools({ tools }, ["read", "search", "find", "fetch_content"])).toEqual(["Teleport"]);
  expect(without(chosen({ excludedTools: ["Shell", "WebSearch"] }))).toEqual(["bash", "web_search"]);
  expect(chosen({ tools: ["shell"] }, ["bash", "shell"])).toEqual(["shell"]);
});

test("a task's excluded tools do not run, and the others do", async () => {
  using w = new Workspace();
  w.write("a.txt", "PEARS\n");
  w.config(
    "extensions/go.ts",
    `export default (pi) => pi.registerCommand("go", { async handler(_, ctx) {
       const task = await ctx.tasks.open({ name: "child", excludedTools: ["*ead", "grep"] });
       await task.prompt("look");
       await task.close();
     } });`,
  );
  const script = [
    call("Read", { path: "a.txt" }),
    call("grep", { pattern: "PEA" }),
    call("search", { pattern: "PEA" }),
  ];
  await w.run(["--tools", "+grep", "-p", "/go"], script);
  expect(w.model.requests.slice(1).map(({ result }) => result.includes("PEARS"))).toEqual([false, false, true]);
});

test.each([
  ["grep", "search", { pattern: "PLAN", paths: ["public", "private"] }],
  ["grep", "Grep", { query: "PLAN", dir_path: "private" }],
  ["ls", "read", { path: "private" }],
  ["search", "grep", { pattern: "PLAN", path: "private" }],
  ["read", "ls", { path: "private" }],
])("a guard on %s holds for %s", async (guarded, name, args) => {
  using w = new Workspace();
  for (const folder of ["public", "private"]) w.write(`${folder}/plan.txt`, "PLAN\n");
  w.config(
    "extensions/guard.ts",
    `export default (pi) => pi.on("tool_call", ({ toolName, input }) =>
       ({ block: toolName === "${guarded}" && input.path === "private", reason: "guarded" }));`,
  );
  await w.run(["-p", "go"], [call(name, args), call(name, JSON.stringify(args).replace("private", "public"))]);
  expect(w.model.requests.slice(1).map(({ result }) => result)).toEqual([
    "guarded",
    expect.stringContaining("plan.txt"),
  ]);
});
