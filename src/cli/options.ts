// The one table of options. The parser, --help and the shell completions are all made from it.

import { THINKING_LEVELS } from "../providers/model.ts";

const MODES = ["text", "json", "rpc", "acp"] as const;

const Modes = {
  print: { short: "p", summary: "Print the answer and exit" },
  mode: { value: "mode", choices: MODES, summary: "text, json (an event stream), rpc, or acp (for editors)" },
  export: { value: "file", summary: "Export a session as HTML: --export <session> [out]" },
} as const;

const Models = {
  provider: { value: "name", summary: "The provider to use" },
  model: { value: "pattern", summary: "A model id or part of one, such as sonnet or sonnet:high" },
  "api-key": { value: "key", summary: "An API key for that model's provider, for this run only" },
  thinking: { value: "level", choices: THINKING_LEVELS, summary: THINKING_LEVELS.join(", ") },
  models: { value: "patterns", summary: "The models that Ctrl+P cycles through, comma-separated" },
  "list-models": { value: "search", optional: true, summary: "List the models that you have credentials for" },
} as const;

const Sessions = {
  continue: { short: "c", summary: "Continue this project's latest session" },
  resume: { short: "r", summary: "Choose a session to continue" },
  session: { value: "id|file", summary: "Continue this session" },
  "session-id": { value: "id", summary: "Continue the session with this id, or create it" },
  fork: { value: "id|file", summary: "Continue in a copy of this session" },
  import: { value: "file", summary: "Import a JSONL export as a session, and continue it" },
  "session-dir": { value: "dir", summary: "Keep sessions in this folder" },
  name: { short: "n", value: "name", summary: "Name the session" },
  worktree: { value: "name", optional: true, summary: "Work in a separate git worktree, which is kept afterwards" },
  "no-session": { summary: "Do not save the session" },
} as const;

const Tools = {
  tools: { short: "t", value: "names", summary: "Enable only these tools, or change the defaults: +ls,-bash" },
  "exclude-tools": { short: "xt", value: "names", summary: "Disable these tools" },
  "no-builtin-tools": { short: "nbt", summary: "Start with the built-in tools off" },
  "no-tools": { short: "nt", summary: "Disable all tools except intercom" },
} as const;

const Resources = {
  approve: { short: "a", summary: "Trust this project's files for this run" },
  "no-approve": { short: "na", summary: "Ignore this project's files for this run" },
  extension: { short: "e", value: "source", repeatable: true, summary: "Load an extension from a path, npm or git" },
  "no-extensions": { short: "ne", summary: "Load only -e extensions, intercom, permissions and hooks" },
  "no-mcp": { summary: "Do not connect to MCP servers" },
  skill: { value: "path", repeatable: true, summary: "Load a skill" },
  "no-skills": { short: "ns", summary: "Do not look for skills" },
  "prompt-template": { value: "path", repeatable: true, summary: "Load a prompt template" },
  "no-prompt-templates": { short: "np", summary: "Do not look for prompt templates" },
  theme: { value: "path", repeatable: true, summary: "Load a theme" },
  "no-themes": { summary: "Do not look for themes" },
  "no-context-files": { short: "nc", summary: "Do not load AGENTS.md or CLAUDE.md" },
  "system-prompt": { value: "text|file", summary: "Replace the system prompt" },
  "append-system-prompt": { value: "text|file", repeatable: true, summary: "Add to the system prompt" },
} as const;

const Other = {
  offline: { summary: "Make only the network requests that your prompt needs" },
  verbose: { summary: "List everything loaded at start-up" },
  help: { short: "h", summary: "Show this help" },
  version: { short: "v", summary: "Show the version" },
} as const;

/** By their headings in --help. */
export const OPTION_GROUPS = { Modes, Models, Sessions, Tools, Resources, Other };
export const OPTIONS = { ...Modes, ...Models, ...Sessions, ...Tools, ...Resources, ...Other };

type ValueOf<Spec> = Spec extends { choices: readonly (infer Choice)[] }
  ? Choice
  : Spec extends { repeatable: true }
    ? string[]
    : Spec extends { value: string }
      ? string
      : true;

export type Options = { -readonly [Name in keyof typeof OPTIONS]?: ValueOf<(typeof OPTIONS)[Name]> };

export function trustOverrideOf(options: { approve?: boolean; "no-approve"?: boolean }): boolean | undefined {
  return options["no-approve"] ? false : options.approve;
}
