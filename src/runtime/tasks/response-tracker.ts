import { type AssistantMessage, textOf } from "../../providers/messages.ts";
import type { SessionEvent } from "../agent/events.ts";

/** What a child has said in one turn, and whether that is finished work. */
export class ResponseTracker {
  /** A message that comes as the child is finishing gets an answer of its own, which must not displace the report. */
  readonly #finals: AssistantMessage[] = [];
  #last: AssistantMessage | undefined;
  #endedByTool = false;

  observe(event: SessionEvent): void {
    if (event.type === "tool_execution_end") this.#endedByTool = event.result.terminate === true && !event.isError;
    if (event.type !== "message_end" || event.message.role !== "assistant") return;
    this.#last = event.message;
    this.#endedByTool = false;
    if (event.message.stopReason === "stop") this.#finals.push(event.message);
  }

  get text(): string {
    const answers = this.#endedByTool && this.#last ? [...this.#finals, this.#last] : this.#finals;
    return answers
      .map(({ content }) => textOf(content))
      .filter(Boolean)
      .join("\n\n");
  }

  /** Why the turn does not count as finished, if it does not. */
  get failureReason(): string | undefined {
    if (!this.#last) return "The model gave no answer.";
    const { stopReason, errorMessage } = this.#last;
    if (stopReason === "stop" || this.#endedByTool) return undefined;
    if (stopReason === "length") return "Its answer was cut off at the model's output limit.";
    return errorMessage ?? "It was stopped in the middle of its work.";
  }
}
