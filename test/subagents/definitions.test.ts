import { describe, expect, test } from "bun:test";
import { call } from "../support/workspace.ts";
import { Family } from "./support.ts";

const agent = (name: string, description: string) => `---\nname: ${name}\ndescription: ${description}\n---\nPrompt`;

describe.concurrent("agent files", () => {
  test("a broken one is reported, and the rest load", async () => {
    using w = new Family("progress: true");
    w.config("agents/broken.md", "---\nname: broken\ndescription: x\nthinking: very\n---\n");
    w.config("agents/deep/er/other.MD", agent("other", "Use when: needed").replace("name:", "package: team\nname:"));
    w.config("agents/._scout.md", "\0\x05\x16\x07");
    w.config("agents/twin.md", agent("Scout", "x"));
    const { stderr } = await w.run(["-p", "go"], [call("subagent", { action: "list" })]);
    expect(stderr).not.toContain("._scout");
    expect(stderr).toMatch(/twin\.md is skipped.*scout\.md has the name/);
    expect(stderr).toMatch(
      /broken\.md is skipped.*thinking: expected one of.*scout\.md: not supported, so ignored: progress/s,
    );
    expect(w.model.last.result).toMatch(/worker .*team\.other +Use when: needed \(user\).*scout +Looks \(user\)/s);
    expect(w.model.requests[0].raw).toContain("scout (Looks)");
  });

  test("are listed by /agents in print mode too", async () => {
    using w = new Family();
    expect((await w.run(["-p", "/agents"])).stdout).toMatch(/^scout +Looks \(user\)$/m);
  });

  test("one saved with a BOM, CRLF, blank keys and other letter case keeps its limits", async () => {
    using w = new Family();
    w.config("AGENTS.md", "HOUSE_RULES");
    w.config("skills/tidy/SKILL.md", "---\nname: tidy\ndescription: Tidies\n---\nSKILL_BODY");
    const lines = [
      "\uFEFF",
      "---",
      "Name: Win",
      "Description: x",
      "Thinking:",
      "Output:",
      "Tools:",
      "  - Read",
      "inherit-project-context: True",
    ];
    w.config("agents/win.md", [...lines, "skills: tidy, gone", "---", "CHILD_PROMPT"].join("\r\n"));
    await w.delegate({ agent: "win", task: "x" });
    expect(w.children[0].tools).not.toContain("bash");
    expect(w.children[0].system).toContain("HOUSE_RULES");
    expect(w.children[0].system).toContain("SKILL_BODY");
    expect(w.notice).toContain('no skill "gone"');
  });

  test.each([false, true])("a project's come first, and only once it is trusted: %p", async (trusted) => {
    using w = new Family();
    w.write(".atomic/agents/scout.md", agent("scout", "FROM_PROJECT"));
    w.write(".agents/shared.md", agent("shared", "FROM_SHARED"));
    w.write(".agents/skills/x/SKILL.md", agent("x", "A_SKILL"));
    await w.run([...(trusted ? ["--approve"] : []), "-p", "go"], [call("subagent", { action: "list" })]);
    expect(w.model.last.result.match(/FROM_\w+|A_SKILL/g)).toEqual(trusted ? ["FROM_PROJECT", "FROM_SHARED"] : null);
  });

  test("the settings override and disable them", async () => {
    const agentOverrides = {
      scout: { tools: ["find"], systemPrompt: "CHILD_PROMPT OVERRIDDEN" },
      other: { disabled: true },
    };
    using w = new Family("tools: bash", { subagents: { disableBuiltins: true, agentOverrides } });
    w.agentFile("other");
    await w.delegate({ agent: "scout", task: "x" });
    expect(w.parent[0].raw).toContain("Agents: scout (Looks)\\n");
    expect(w.children[0].system).toContain("OVERRIDDEN");
    expect(w.children[0].tools.filter((name) => /find|bash/.test(name))).toEqual(["find"]);
  });

  test("every built-in runs, and those that only read cannot write", async () => {
    using w = new Family();
    const readers = ["codebase-locator", "codebase-analyzer", "codebase-pattern-finder", "codebase-online-researcher"];
    const names = [...readers, "debugger", "code-simplifier", "worker"];
    await w.run(["-p", "go"], [call("subagent", { tasks: names.map((agent) => ({ agent, task: `TASK ${agent}` })) })]);
    const requestOf = (name: string) =>
      w.model.requests.find(({ messages }) => messages.at(-1)!.text === `TASK ${name}`)!;
    expect(names.filter((name) => !requestOf(name).tools.some((tool) => /^(edit|write|bash)$/.test(tool)))).toEqual(
      readers,
    );
    expect(names.filter((name) => requestOf(name).messages.length > 1)).toEqual(["worker"]);
  });
});
