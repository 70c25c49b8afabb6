// Answers that the same request would only repeat. The model is told what was wrong, and asked again.

import { textOf } from "../../../providers/messages.ts";
import type { SessionScope } from "../scope.ts";
import type { ModelResponse } from "./loop.ts";
import type { RecoveryAction } from "./retry.ts";

const CUSTOM_TYPE = "atomic.reprompt";
const LONGEST_QUOTE = 2_000;
const EMPTY = "Your reply was empty. Go on with the task, or give your final answer if it is done.";
const UNPARSED =
  "Your last reply had a tool call written as text, so nothing ran. Make it again as a real tool call. You wrote:";

export class Reprompt {
  readonly #scope: SessionScope;
  /** Since the last good answer. */
  #attempts = 0;

  constructor(scope: SessionScope) {
    this.#scope = scope;
  }

  actionFor({ message, failure }: ModelResponse): RecoveryAction | undefined {
    if (failure?.kind === "unparsed-call" && this.#attempts < 2) {
      return this.#ask(`${UNPARSED}\n\n${failure.text.slice(0, LONGEST_QUOTE)}`);
    }
    if (message.stopReason === "stop" && !textOf(message.content).trim()) {
      if (this.#attempts === 0) return this.#ask(EMPTY);
      const notice = { type: "warning", message: `${message.model} ended its turn without a reply.` } as const;
      this.#scope.announce({ type: "notice", notice });
    }
    if (!failure) this.reset();
    return undefined;
  }

  reset(): void {
    this.#attempts = 0;
  }

  #ask(content: string): RecoveryAction {
    return async () => {
      this.#attempts++;
      this.#scope.log.appendCustomMessageEntry(CUSTOM_TYPE, content, false);
      return true;
    };
  }
}
