import { type JsonSchema, textOf } from "../../providers/messages.ts";
import { textResult } from "../../tools/tool.ts";
import type { SessionEvent } from "../agent/events.ts";
import type { ExtensionEvent } from "../extensions/api/events.ts";
import type { AnyToolDefinition } from "../extensions/api/tools.ts";

const TOOL_NAME = "structured_output";
const MAX_CORRECTIONS = 3;

/** The tool by which a task hands in a value of a given shape, and the count of its failures to. */
export class StructuredOutput {
  readonly tool: AnyToolDefinition;
  readonly instruction = `When you have finished, give your result by calling ${TOOL_NAME}. Nothing else is read.`;
  result: { value: unknown } | undefined;
  #mistakes: string[] = [];

  constructor(schema: JsonSchema) {
    // Providers take only an object as a tool's parameters.
    const wrapped = schema.type !== "object";
    this.tool = {
      name: TOOL_NAME,
      kind: "control",
      readOnly: true,
      description: "Hands in the result of your task, and ends your turn. Call it once, last.",
      parameters: wrapped ? { type: "object", properties: { value: schema }, required: ["value"] } : schema,
      execute: (_id, params: Record<string, unknown>) => {
        this.result = { value: wrapped ? params.value : params };
        return { ...textResult("Accepted."), terminate: true };
      },
    };
  }

  /** Why the task has failed, once it has had all its corrections. */
  get failure(): string | undefined {
    if (this.result || this.#mistakes.length <= MAX_CORRECTIONS) return undefined;
    return `It gave no valid ${TOOL_NAME} after ${MAX_CORRECTIONS} corrections. ${this.#mistakes.at(-1)}`;
  }

  reset(): void {
    this.result = undefined;
    this.#mistakes = [];
  }

  observe(event: SessionEvent | ExtensionEvent<"tool_execution_end">): void {
    if (event.type === "tool_execution_end" && event.toolName === TOOL_NAME && event.isError) {
      this.#mistakes.push(textOf(event.result.content));
    }
  }

  /** Notes a turn that ended without a result, and gives the reminder to send, if one is still due. */
  remind(): string | undefined {
    this.#mistakes.push("It ended its turn without calling the tool.");
    return this.failure ? undefined : `You have not handed in a result. Call ${TOOL_NAME} now.`;
  }
}
