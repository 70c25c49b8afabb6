import type { ToolInput, ToolResult } from "../../../tools/tool.ts";

/** A tool call at one moment. Each change makes a new one, so that a renderer can tell by identity. */
export interface ToolCallState {
  readonly id: string;
  readonly name: string;
  readonly args: ToolInput;
  /** `writing` while the model is still sending the arguments. */
  readonly phase: "writing" | "waiting" | "running" | "done";
  /** How many characters of the arguments have come, while `writing`. */
  readonly received?: number;
  /** The output so far, while `running`. */
  readonly result?: ToolResult;
  readonly isError?: boolean;
  readonly durationMs?: number | undefined;
}
