import { expect, test } from "bun:test";
import { parseAgent } from "../../plugins/subagents/definitions/agent.ts";
import { parseFrontmatter } from "../../src/runtime/resources/prompts/frontmatter.ts";
import { choosesTool } from "../../src/runtime/tasks/tool-choice.ts";
import { call, Workspace } from "../support/workspace.ts";

const TOOLS = ["read", "search", "find", "edit", "write", "bash", "mcp__db__drop"];

function toolsOf(header: string): string {
  const file = parseFrontmatter(`---\ndescription: Looks: only\n${header}\n---\nLook.`);
  const { tools, disallowedTools } = parseAgent(file, { scope: "user", path: "a.md" }).agent;
  return TOOLS.filter((name) => choosesTool({ tools, excludedTools: disallowedTools }, name, true, TOOLS)).join(" ");
}

test.each([
  ["disallowedTools: Write, Edit, Bash", "read search find mcp__db__drop"],
  ["disallowed-tools: [Grep, 'Bash(rm -rf:*)', mcp__db]", "read find edit write"],
  ["tools: Read, Write\nexcludeTools: write", "read"],
  ["allowed-tools: Read Glob Bash(git log:*)", "read find"],
  ["tools:\n  write: false\n  read: true\n  db_*: false", "read search find edit bash"],
  [
    "permission:\n  edit: deny\n  read: allow\n  bash:\n    'git *': allow\n    '*': ask",
    "read search find mcp__db__drop",
  ],
  ["permission:\n  '*': deny", ""],
  ["permissionMode: plan", "read search find"],
  ["readonly: true\ntools: Read, Bash", "read"],
  ["permissionMode: acceptEdits", TOOLS.join(" ")],
])("an agent with %p gets %p", (header, expected) => {
  expect(toolsOf(header)).toBe(expected);
});

test.each(["permission: deny", "permissions:\n  deny: [Bash]", "isolation: worktree", "hooks:\n  PreToolUse: []"])(
  "an agent with %p does not start",
  (header) => {
    expect(() => toolsOf(header)).toThrow("cannot be enforced");
  },
);

test.each([true, false])("a project's .claude is loaded if it is trusted: %p", async (trusted) => {
  using w = new Workspace();
  w.write("CLAUDE.local.md", "LOCAL_RULE");
  w.write(".claude/CLAUDE.md", "SHARED_RULE");
  for (const folder of [".claude", ".agents"]) w.write(`${folder}/skills/ship/SKILL.md`, "A_SKILL");
  w.write(".claude/skills/tidy/SKILL.md", "---\nname: Tidy Up\ndescription:\u00a0OTHER_SKILL\n---\nSteps.");
  w.write(".claude/commands/git/commit.md", "A_COMMAND $ARGUMENTS");
  w.write(".claude/agents/audit.md", "---\ndescription: Audits\ncolor: red\ndisallowedTools: Bash\n---\nAN_AGENT");
  const { stderr } = await w.run([...(trusted ? ["--approve"] : []), "-p", "/git:commit now"], ({ index }) =>
    index === 0 ? call("subagent", { agent: "audit", task: "look" }) : { text: "done" },
  );
  for (const text of ["LOCAL_RULE", "SHARED_RULE", "A_SKILL", "OTHER_SKILL", "A_COMMAND now"]) {
    expect(w.model.requests[0]!.raw.includes(text)).toBe(trusted);
  }
  const child = w.model.requests.find(({ system }) => system.includes("AN_AGENT"));
  if (!trusted) return expect(stderr).toContain(".claude");
  expect(stderr).toBe("");
  expect(child!.system).toContain("SHARED_RULE");
  expect(child!.tools).not.toContain("bash");
});

test.each(["./all/pdf", "./all/pdf/SKILL.md", "./all"])(
  "atomic install %s adds a skill, and runs no script",
  async (path) => {
    using w = new Workspace();
    w.write("all/pdf/SKILL.md", "---\nname: pdf\ndescription: FILLS_FORMS\n---\nSteps.\n");
    w.write("all/pdf/index.js", "process.exit(9)");
    expect((await w.run(["install", path])).stdout).toEndWith(": 1 skill\n");
    await w.run(["-p", "go"]);
    expect(w.model.last.system).toContain("FILLS_FORMS");
  },
);
