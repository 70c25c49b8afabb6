import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { listOf, objectOf, readJsonObject } from "atomic-agent/internal";
import { type ConfigDirs, type JsonObject, messageOf, readTextFile, UserError } from "atomic-agent/plugin";
import { escaped, filesIn, Plan, type Scope } from "./plan.ts";

const LITERAL = /^!|\$/g;
const LISTS: Record<string, string> = { allow: "allow", prompt: "ask", forbidden: "deny" };
const PREFIX_RULE = /^prefix_rule\(((?:"(?:\\.|[^"\\])*"|'[^'\n]*'|#.*|[^)"'#])*)\)/gm;
const PATTERN = /\bpattern\s*=\s*(\[(?:"(?:\\.|[^"\\])*"|\[[^\]]*\]|[^[\]"])*\])/;

export function planCodex(dirs: ConfigDirs): Plan {
  const plan = new Plan(dirs);
  const home = process.env.CODEX_HOME || join(homedir(), ".codex");
  const instructions = ["AGENTS.override.md", "AGENTS.md"].map((name) => join(home, name));
  plan.instructions(instructions.filter((path) => existsSync(path)).slice(0, 1));
  plan.resources("user", "prompts", join(home, "prompts"));
  addFolder(plan, "user", home);
  if (dirs.cwd !== homedir()) addFolder(plan, "project", join(dirs.cwd, ".codex"));
  return plan;
}

function addFolder(plan: Plan, scope: Scope, folder: string): void {
  const config = readToml(join(folder, "config.toml"));
  const { sandbox_mode: mode } = config;
  if (mode && mode !== "danger-full-access")
    plan.mode(`sandbox_mode ${mode}`, mode === "read-only" ? "ask" : "sandbox");
  plan.resources(scope, "skills", join(folder, "skills"));
  plan.hooks(scope, readJsonObject(join(folder, "hooks.json"))?.hooks);
  plan.hooks(scope, config.hooks);
  for (const [name, entry] of Object.entries(objectOf(config.mcp_servers)))
    plan.server(scope, name, serverOf(objectOf(entry)));
  for (const path of filesIn(join(folder, "rules"), "*.rules")) {
    for (const [, call = ""] of (readTextFile(path) ?? "").matchAll(PREFIX_RULE)) {
      const list = LISTS[/\bdecision\s*=\s*["'](\w+)/.exec(call)?.[1] ?? "allow"];
      const prefixes = prefixesOf(PATTERN.exec(call)?.[1] ?? "");
      if (!list || prefixes.length === 0) plan.leftOut.push(`a rule in ${path} that is more than plain words: ${call}`);
      else for (const prefix of prefixes) plan.rule(scope, list, `Bash(${prefix}:*)`);
    }
  }
}

/** Each item of a pattern is a word, or a list of words to choose from. */
function prefixesOf(pattern: string): string[] {
  try {
    const choices = listOf(Bun.YAML.parse(pattern)).map((item) => [item].flat().map(String));
    if (choices.length === 0 || choices.flat().some((word) => /[\s*]/.test(word))) return [];
    return choices.reduce((starts, words) => starts.flatMap((start) => words.map((word) => `${start} ${word}`)));
  } catch {
    return [];
  }
}

function serverOf(entry: JsonObject): JsonObject {
  const { command, args, cwd, url, enabled, enabled_tools: only } = entry;
  const fromVariables = Object.entries(objectOf(entry.env_http_headers)).map(([key, name]) => [key, `\${${name}}`]);
  const headers = { ...escaped(entry.http_headers, LITERAL), ...Object.fromEntries(fromVariables) };
  const passedOn = listOf(entry.env_vars).flatMap((name) =>
    typeof name === "string" ? [[name, `\${${name}:-}`]] : [],
  );
  const exposures = [
    ...(only ? [["*", "hidden"], ...listOf(only).map((tool) => [tool, "deferred"])] : []),
    ...listOf(entry.disabled_tools).map((tool) => [tool, "hidden"]),
  ];
  return {
    ...(command
      ? { command, args, cwd, env: { ...Object.fromEntries(passedOn), ...escaped(entry.env, LITERAL) } }
      : { url, headers, bearerTokenEnv: entry.bearer_token_env_var }),
    enabled,
    timeout: entry.tool_timeout_sec,
    toolExposure: exposures.length > 0 ? Object.fromEntries(exposures) : undefined,
  };
}

function readToml(path: string): JsonObject {
  try {
    return objectOf(Bun.TOML.parse(readTextFile(path) ?? ""));
  } catch (error) {
    throw new UserError(`${path} is not valid TOML: ${messageOf(error)}. Correct it.`);
  }
}
