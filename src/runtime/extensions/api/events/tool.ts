// Events around a tool call, and around a command that the user runs with `!`.

import type { FileChangeSet } from "../../../../tools/files/writer.ts";
import type { BashOperations } from "../../../../tools/shell/operations.ts";
import type { ToolInput, ToolKind, ToolResult } from "../../../../tools/tool.ts";
import type { CallIdentity } from "../../../agent/output-events.ts";
import type { BashResult } from "../../../session/messages.ts";

type Outcome = Omit<ToolResult, "terminate">;

export interface ToolPayloads {
  tool_execution_start: CallIdentity & { args: ToolInput };
  /** `input` may be changed in place, and is not checked again. An edit raises this once for each of its files. */
  tool_call: CallIdentity & {
    input: ToolInput;
    kind: ToolKind;
    readOnly: boolean;
    paths: readonly string[];
    /** The tool that really runs, where the call is raised again under another name: a `search` as `grep`. */
    aliasOf?: string;
  };
  /** The guards have let the call through, and it runs as soon as the handlers return. */
  before_tool_run: CallIdentity & { input: ToolInput; kind: ToolKind; readOnly: boolean; paths: readonly string[] };
  tool_execution_update: CallIdentity & { args: ToolInput; partialResult: ToolResult };
  tool_result: CallIdentity & Outcome & { input: ToolInput; isError: boolean };
  tool_execution_end: CallIdentity & { result: ToolResult; isError: boolean };
  /** The writer is about to make these changes, and has touched nothing yet. */
  before_file_change: FileChangeSet;
  /** They have all been made. */
  file_change: FileChangeSet;
  user_bash: { command: string; excludeFromContext: boolean; cwd: string };
}

export interface ToolResults {
  /** The first block stops the call, and so does a handler that throws. */
  tool_call: { block?: boolean; reason?: string; terminate?: boolean };
  before_file_change: { block?: boolean; reason?: string };
  tool_result: Partial<Outcome>;
  /** Where to run the command, or its result. */
  user_bash: {
    operations?: BashOperations;
    result?: BashResult;
  };
}
