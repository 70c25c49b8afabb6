import { homedir } from "node:os";
import { join } from "node:path";
import { listOf, objectOf, readJsonObject } from "atomic-agent/internal";
import type { ConfigDirs, JsonObject } from "atomic-agent/plugin";
import { escaped, filesIn, Plan, type Scope } from "./plan.ts";

/** Claude Code expands only `${NAME}`. */
const LITERAL = /^!|\$(?!\{)/g;

/** A project's CLAUDE.md, .mcp.json, skills, commands, agents, rules, and deny and ask rules need no import. */
export function planClaude(dirs: ConfigDirs): Plan {
  const plan = new Plan(dirs);
  const { CLAUDE_CONFIG_DIR } = process.env;
  const home = CLAUDE_CONFIG_DIR || join(homedir(), ".claude");
  const read = (...route: string[]): JsonObject => readJsonObject(join(...route), { comments: true }) ?? {};
  const addSettings = (scope: Scope, { hooks, permissions, disableAllHooks }: JsonObject, lists: string[]): void => {
    if (disableAllHooks !== true) plan.hooks(scope, hooks);
    const { defaultMode } = objectOf(permissions);
    if (defaultMode && defaultMode !== "bypassPermissions")
      plan.mode(`defaultMode ${defaultMode}`, defaultMode === "plan" ? "plan" : "ask");
    for (const list of lists) for (const rule of listOf(objectOf(permissions)[list])) plan.rule(scope, list, rule);
  };
  const addServers = (scope: Scope, { mcpServers, disabledMcpServers }: JsonObject): void => {
    for (const [name, written] of Object.entries(objectOf(mcpServers))) {
      const { env, headers, ...entry } = objectOf(written);
      const values = entry.command ? { env: escaped(env, LITERAL) } : { headers: escaped(headers, LITERAL) };
      plan.server(scope, name, {
        ...entry,
        ...values,
        ...(listOf(disabledMcpServers).includes(name) && { enabled: false }),
      });
    }
  };

  plan.instructions([join(home, "CLAUDE.md"), ...filesIn(join(home, "rules"), "**/*.md")]);
  plan.resources("user", "skills", join(home, "skills"));
  plan.resources("user", "prompts", join(home, "commands"), "**/*.md");
  plan.agents(join(home, "agents"), "claude");
  addSettings("user", read(home, "settings.json"), ["allow", "ask", "deny"]);
  const state = read(CLAUDE_CONFIG_DIR || homedir(), ".claude.json");
  addServers("user", state);
  addServers("project", objectOf(objectOf(state.projects)[dirs.cwd]));
  for (const name of dirs.cwd === homedir() ? [] : ["settings.json", "settings.local.json"]) {
    addSettings("project", read(dirs.cwd, ".claude", name), ["allow"]);
  }
  return plan;
}
