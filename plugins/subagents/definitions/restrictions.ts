// Limits on an agent as Claude Code, OpenCode, Cursor and Codex spell them. What cannot be met exactly is made tighter.

import { isJsonObject } from "atomic-agent/internal";
import { type JsonObject, UserError } from "atomic-agent/plugin";

const DENY_LIST = /^(disallow|exclude|disable|deny|denie|block|forbid)\w*tools$/;
const READING_TOOL = /^(read|search|find|grep|glob|ls|web_?search|web_?fetch|fetch_content)$/i;
/** Denying a tool denies those that do its job here. */
const ALSO_DENIED: Record<string, string> = { bash: "powershell", grep: "search", patch: "edit", websearch: "web_*" };
const LOOKS_LIKE_A_LIMIT = /tools$|permission|sandbox|^(deny|isolation)$/;

/** `fields`, whose keys are folded, with each such limit turned into `tools` and `disallowedtools`. */
export function withOwnRestrictions(fields: JsonObject): JsonObject {
  const own: JsonObject = {};
  const denied: string[] = [];
  let isReadOnly = false;
  for (const [key, value] of Object.entries(fields)) {
    if (DENY_LIST.test(key) && !isJsonObject(value)) denied.push(...namesIn(value));
    else if (key === "tools" && isJsonObject(value)) denied.push(...withheldIn(value));
    else if (key === "permission" && isJsonObject(value)) denied.push(...withheldIn(value, ["edit", "write"]));
    else if (key === "allowedtools" && !("tools" in fields) && !isJsonObject(value)) own.tools = namesIn(value);
    else if (/^(permissionmode|sandboxmode|readonly)$/.test(key) && !/^workspace/.test(String(value))) {
      isReadOnly ||= /^(plan|read-?only|true|yes)$/i.test(String(value));
    } else if (key === "hooks" ? isJsonObject(value) && "PreToolUse" in value : isOtherLimit(key, value)) {
      throw new UserError(`Its "${key}" cannot be enforced here. Remove it, and use "tools" or "disallowedTools".`);
    } else own[key] = value;
  }
  if (isReadOnly) {
    own.tools = namesIn("tools" in own ? own.tools : "read search find").filter((name) => READING_TOOL.test(name));
  }
  // A rule for some of a tool's calls, such as `Bash(rm:*)`, takes the whole tool away.
  const names = denied.map((rule) => rule.replace(/\(.*/s, ""));
  return { ...own, disallowedtools: names.flatMap((name) => [name, ALSO_DENIED[name.toLowerCase()] ?? []].flat()) };
}

function isOtherLimit(key: string, value: unknown): boolean {
  return key !== "tools" && value !== null && LOOKS_LIKE_A_LIMIT.test(key);
}

function namesIn(list: unknown): string[] {
  return String(list || "").match(/[^\s,"'[\]()]+(\([^)]*\))?/g) ?? [];
}

/** The tools that a map does not simply allow. A name that is none of ours may be an MCP server's, as in `github_*`. */
function withheldIn(map: JsonObject, edit = ["edit"]): string[] {
  const isAllowed = (value: unknown): boolean =>
    isJsonObject(value) ? Object.values(value).every(isAllowed) : value === true || value === "allow";
  const names = Object.keys(map).filter((name) => !isAllowed(map[name]));
  if (names.includes("external_directory") || Object.values(map).some(Array.isArray)) {
    throw new UserError('Its limits cannot be enforced here. Write them with "tools" or "disallowedTools".');
  }
  return names.flatMap((name) => (name === "edit" ? edit : [name, `mcp__${name.replace("_", "*")}`]));
}
