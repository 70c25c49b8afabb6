// What an extension sees as `ctx.tasks`: child sessions, each with its own context, model and tools.

import type { JsonSchema, Usage } from "../../providers/messages.ts";
import type { ThinkingLevel } from "../../providers/model.ts";
import type { OutputEvent } from "../agent/output-events.ts";
import type { ParameterSchema, ToolDefinition } from "../extensions/api/tools.ts";
import type { AgentMessage } from "../session/messages.ts";

/** What the extensions of a child session are told of it, as `pi.child`. */
export interface ChildInfo {
  parentSessionId: string;
  name: string;
  /** Its intercom group; absent means the parent's. */
  group?: string;
  /** Whether the parent's model is free to answer its questions. */
  supervised: boolean;
  /** Whether it works in a git worktree of its own. */
  inWorktree?: boolean;
}

/** Tool names may end in `*`. No choice here gives a task a tool that its parent is denied. */
export interface TaskToolChoice {
  /** An allowlist; `mcp:<server>` stands for that server's tools. Absent means the parent's tools. */
  tools?: readonly string[];
  excludedTools?: readonly string[];
  noTools?: "all" | "builtin";
  /** MCP servers by name. */
  mcp?: { allow?: readonly string[]; deny?: readonly string[] };
}

export type WorktreeChoice =
  /** A copy of the checkout, removed once its changes are saved in `patchDir`. The same choice brings them back. */
  | { kind: "temporary"; name: string; patchDir: string }
  /** Made if it is missing, and left in place. */
  | { kind: "reusable"; path: string; baseBranch?: string };

export interface TaskOptions extends TaskToolChoice {
  name: string;
  cwd?: string;
  /**
   * Set it where a model chose `cwd`. Guards and sandboxes hold a session to its own directory, whichever that is, so
   * under them one outside the parent's is refused.
   */
  confined?: boolean;
  /** `fork` starts from a copy of the parent's conversation, or of `forkFromSessionFile`. */
  context?: "fresh" | "fork";
  forkFromSessionFile?: string;
  /** Where the transcript is kept. If the file is there already, its conversation goes on. */
  sessionFile?: string;
  /** The `messages` of a closed task that had no file, for this one to go on from. */
  history?: readonly AgentMessage[];
  /** `provider/id[:thinking]`, or `auto` for the user's default. Absent means the parent's model. */
  model?: string;
  /** Tried in order, and then the parent's model, when a provider fails. */
  fallbackModels?: readonly string[];
  thinkingLevel?: ThinkingLevel;
  systemPrompt?: { mode: "replace" | "append"; text: string };
  /** Whether context files such as AGENTS.md are in the prompt. True by default. */
  projectContext?: boolean;
  /** Whether the parent's skills are listed in the prompt. True by default. */
  listSkills?: boolean;
  /** Skills to put in the prompt whole. */
  skills?: readonly string[];
  /** The extensions whose tools it gets, by name or path; absent means all. Guards always apply. */
  extensions?: readonly string[];
  /** Tools that only this task has. */
  customTools?: readonly ToolDefinition<ParameterSchema>[];
  /** Makes the task end each turn with a value of this shape. */
  schema?: JsonSchema;
  worktree?: WorktreeChoice;
  group?: string;
  supervised?: boolean;
}

export interface TurnOptions {
  /** Files that the task is told to read first. A missing one is refused before any request. */
  reads?: readonly string[];
  /** A file for the final message. */
  output?: string;
  /** With `file-only`, the text is just a pointer to `output`. */
  outputMode?: "inline" | "file-only";
  /** Longer text is cut, and says where the rest is. */
  maxOutput?: { bytes?: number; lines?: number };
  signal?: AbortSignal;
}

export type TurnOutcome =
  | { status: "completed"; text: string; structured?: unknown; outputFile?: string }
  | { status: "failed"; error: string }
  | { status: "aborted" };

/** What a task changed in its temporary worktree. */
export interface WorktreeChanges {
  /** For `git apply`, at the top of the checkout. */
  patchFile: string;
  /** As `git diff --shortstat` puts it. */
  summary: string;
}

export interface Task {
  readonly sessionId: string;
  /** Absent when the parent keeps no session either. */
  readonly sessionFile: string | undefined;
  readonly cwd: string;
  /** `provider/id` of the model in use, which may be a fallback. */
  readonly model: string;
  /** False if nothing lists that model's price, so that `usage` does not count its cost. */
  readonly isPriceKnown: boolean;
  /** What it has spent since it was opened. The parent's totals count this too. */
  readonly usage: Usage;
  /** A few words on what it is doing now. */
  readonly activity: string;
  readonly messages: readonly AgentMessage[];
  /** The real paths that `edit`, `write` and `ctx.changeFiles` have changed since it was opened. */
  readonly changedFiles: ReadonlySet<string>;
  /** What did not go as asked, such as a skill that does not exist, or a model that gave way to another. */
  readonly warnings: readonly string[];
  /** Hears its messages and tool calls from the start of the current answer, until the returned function is called. */
  subscribe(listener: (event: OutputEvent) => void): () => void;
  /** Runs one turn to its end. */
  prompt(text: string, options?: TurnOptions): Promise<TurnOutcome>;
  /** Hands the running turn a message, which it reads after its current tool calls. */
  steer(text: string): Promise<void>;
  /** Stops it and frees its session. A temporary worktree is saved and removed. It may be called again. */
  close(): Promise<WorktreeChanges | undefined>;
}

export interface Tasks {
  /** Throws what `open` and `prompt` would refuse, and starts nothing. */
  check(options: TaskOptions, turn?: TurnOptions): Promise<void>;
  /** Makes a child session, which the caller must close. A child cannot open children of its own. */
  open(options: TaskOptions): Promise<Task>;
}
