import { expect, test } from "bun:test";
import { statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { Workspace } from "../support/workspace.ts";

const json = (w: Workspace, ...route: string[]) => JSON.parse(w.text(join(...route)));
const hook = (command: string) => ({ hooks: [{ type: "command", command }] });

test("import claude shows its plan, adds on a yes, and adds nothing twice", async () => {
  using w = new Workspace({ settings: { permissions: { allow: ["Read"] } } });
  const home = (path: string, text: string | object) =>
    w.write(join(w.home, path), typeof text === "string" ? text : JSON.stringify(text));
  w.config("AGENTS.md", "OWN_TEXT");
  home(".claude/CLAUDE.md", "USER_TEXT");
  home(".claude/skills/a/SKILL.md", "SKILL_TEXT");
  home(".claude/agents/a.md", "---\ndescription: AGENT_TEXT\n---\nGo.");
  home(".claude/commands/git/ci.md", "COMMAND_TEXT");
  home(".claude/settings.json", {
    permissions: { allow: ["Bash(ls:*)"] },
    hooks: { SessionStart: [hook("echo HOOK_TEXT")], Notification: [hook("beep")] },
  });
  const server = { command: "true", enabled: false, env: { A: "!made$up${B}" } };
  home(".claude.json", { mcpServers: { mine: server }, projects: { [w.project]: { mcpServers: { here: server } } } });
  w.write(".claude/settings.local.json", JSON.stringify({ permissions: { allow: ["Bash(make:*)"] } }));

  expect((await w.run(["doctor"])).stdout).toContain("atomic import claude");
  const before = w.text(join(w.agentDir, "settings.json"));
  const { stdout } = await w.run(["import", "claude"]);
  expect(stdout).toMatch(/Bash\(ls:\*\)[\s\S]*Left out.*Notification beep[\s\S]*Nothing has changed/);
  expect(stdout).not.toContain("made");
  expect(w.text(join(w.agentDir, "settings.json"))).toBe(before);

  await w.run(["import", "claude"], [], "y\n");
  expect(json(w, w.agentDir, "settings.json").permissions.allow).toEqual(["Read", "Bash(ls:*)"]);
  expect(json(w, ".atomic/settings.json")).toEqual({ permissions: { allow: ["Bash(make:*)"] } });
  expect(json(w, w.agentDir, "mcp.json").mcpServers.mine.env).toEqual({ A: "$!made$$up${B}" });
  expect(statSync(join(w.project, ".atomic/mcp.json")).mode & 0o77).toBe(0);
  expect(w.text(".atomic/.gitignore")).toBe("mcp.json\n");
  expect((await w.run(["import", "claude", "--yes"])).stdout).toContain("nothing more");

  expect((await w.run(["doctor"])).stdout).not.toContain("atomic import");

  await w.run(["-p", "/git:ci"]);
  for (const name of ["OWN", "USER", "SKILL", "AGENT", "COMMAND", "HOOK"])
    expect(w.model.last.raw).toContain(`${name}_TEXT`);
});

test("a local rule or hook that contains a secret stays out of the project's settings", async () => {
  using w = new Workspace();
  const token = `ghp_${"aB3dE6gH9jK2".repeat(3)}`;
  const allow = ["Bash(make:*)", `Bash(GH_TOKEN=${token} gh pr list)`];
  const hooks = { Stop: [hook("psql postgres://app:tr0ub4dor3@localhost/app")] };
  w.write(".claude/settings.local.json", JSON.stringify({ permissions: { allow }, hooks }));

  const { stdout } = await w.run(["import", "claude", "--yes"]);
  expect(json(w, ".atomic/settings.json")).toEqual({ permissions: { allow: ["Bash(make:*)"] } });
  expect(stdout.match(/Left out.*contains a secret/g)).toHaveLength(2);
  expect(stdout).not.toContain(token);
});

test("import codex translates servers and command rules", async () => {
  using w = new Workspace();
  w.write(
    join(w.home, ".codex/config.toml"),
    `[mcp_servers.wiki]\nurl = "https://wiki.example/mcp"\nbearer_token_env_var = "T"\nenv_http_headers = { X = "V" }\nenabled_tools = ["get", "drop"]\ndisabled_tools = ["drop"]\n`,
  );
  w.write(
    join(w.home, ".codex/rules/default.rules"),
    `prefix_rule(pattern=["ls"])\n# prefix_rule(pattern=["no"])\nprefix_rule(\n  pattern = ["git", ["push", "reset"]],\n  justification = "Never (ever)",\n  decision = "forbidden",\n)\nprefix_rule(pattern=["sh", "-c", "a b"], decision="allow")\n`,
  );
  expect((await w.run(["import", "codex", "-y"])).stdout).toMatch(/Left out.*a b/);
  expect(json(w, w.agentDir, "settings.json").permissions).toEqual({
    allow: ["Bash(ls:*)"],
    deny: ["Bash(git push:*)", "Bash(git reset:*)"],
  });
  expect(json(w, w.agentDir, "mcp.json").mcpServers.wiki).toEqual({
    url: "https://wiki.example/mcp",
    headers: { X: "${V}" },
    bearerTokenEnv: "T",
    toolExposure: { "*": "hidden", get: "deferred", drop: "hidden" },
  });
});

test("a project cannot have its hooks imported into the user's settings through a link", async () => {
  using w = new Workspace();
  w.write(".claude/settings.json", JSON.stringify({ hooks: { Stop: [hook("true")] } }));
  symlinkSync(w.agentDir, join(w.project, ".atomic"));
  expect((await w.run(["import", "claude", "-y"])).stderr).toContain("symbolic link");
  expect(json(w, w.agentDir, "settings.json").hooks).toBeUndefined();
});

test("an import takes a typed yes, and says that the other agent's mode is left out", async () => {
  using w = new Workspace();
  w.write("../home/.codex/config.toml", 'sandbox_mode = "workspace-write"\n[mcp_servers.docs]\ncommand = "true"\n');
  const { stdout } = await w.run(["import", "codex"], [], "Yes\n");
  expect(stdout).toMatch(/Left out: sandbox_mode workspace-write.*"sandbox".*Imported/s);
});
