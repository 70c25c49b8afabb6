// A tool call as Claude Code would describe it, which is what hooks' matchers and scripts expect.

import { isJsonObject } from "atomic-agent/internal";
import { type JsonObject, resolvePath } from "atomic-agent/plugin";

const CLAUDE_NAMES: Record<string, string[]> = {
  bash: ["Bash"],
  powershell: ["PowerShell"],
  read: ["Read"],
  write: ["Write"],
  edit: ["Edit", "MultiEdit", "apply_patch"],
  search: ["Grep"],
  grep: ["Grep"],
  find: ["Glob"],
  fetch_content: ["WebFetch"],
  web_search: ["WebSearch"],
  subagent: ["Agent", "Task"],
};

export interface Call {
  /** All that a matcher may call the tool, with the one that a script is told first. */
  names: string[];
  input: JsonObject;
}

export function describeCall(toolName: string, input: JsonObject, cwd: string): Call {
  const own = { ...input };
  if (toolName in CLAUDE_NAMES && typeof input.path === "string") own.file_path = resolvePath(input.path, cwd);
  if (toolName === "edit") {
    const edits = Array.isArray(input.edits) ? input.edits.filter(isJsonObject) : [input];
    own.old_string = edits.map(({ oldText }) => oldText).join("\n");
    // A script holds no old lines, and each new one follows a `+`.
    own.new_string =
      typeof input.input === "string"
        ? (input.input.match(/(?<=^\+).*/gm) ?? []).join("\n")
        : edits.map(({ newText }) => newText).join("\n");
  }
  return { names: [...(CLAUDE_NAMES[toolName] ?? []), toolName], input: own };
}

/** Whether a hook's `if`, such as `Bash(git push *)`, may cover the call. In doubt, the hook runs. */
export function mayCover(rule: string, { names, input }: Call): boolean {
  const [, tool = "", pattern = ""] = /^([^(]*)(?:\((.*)\))?/s.exec(rule) ?? [];
  const subject = input.command ?? input.file_path;
  const isNamed = (name: string): boolean => new Bun.Glob(`{${tool},${tool}__*}`).match(name);
  if (!names.some(isNamed) && !(tool === "Edit" && names.includes("Write"))) return false;
  const words = pattern.replace(/^[~.]?\/+|:\*$/g, "").split(/\*+\/?|\s+/);
  return typeof subject !== "string" || /[$`\\]/.test(subject) || words.every((word) => subject.includes(word));
}
