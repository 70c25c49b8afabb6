import { expect, test } from "bun:test";
import { join } from "node:path";
import { Workspace } from "../support/workspace.ts";

test.each([
  ["AGENTS.md", "Café rules"],
  ["skills/menu/SKILL.md", "---\ndescription: Café menus\n---\n"],
  ["settings.json", '{ "shellPath": "/café/sh" }'],
])("a %s in Latin-1 is named, and never garbled", async (name, text) => {
  using w = new Workspace();
  const path = w.write(join(w.agentDir, name), Buffer.from(text, "latin1"));
  expect((await w.run(["-p", "go"])).stderr).toContain(`${path} is not UTF-8`);
  expect(w.model.requests.map(({ raw }) => raw).join()).not.toContain("\ufffd");
});

test("a provider's name in place of its id in auth.json is corrected", async () => {
  using w = new Workspace();
  w.config("auth.json", { Groq: { type: "api_key", key: "key" } });
  expect((await w.run(["-p", "go"])).stderr).toContain('"Groq" is not a provider. Write "groq".');
});

test.each(["McpServers", "mcp_servers"])("mcp.json may list its servers under %s", async (key) => {
  using w = new Workspace();
  w.config("mcp.json", { [key]: { notes: { command: "false", enabled: false } } });
  expect((await w.run(["mcp", "list"])).stdout).toContain("notes");
});
