import { withAbortGrace } from "../../../platform/concurrency.ts";
import { messageOf } from "../../../platform/errors.ts";
import type { EventHandler, EventResult, EventType, ExtensionEvent } from "../api/events.ts";
import { contextOf } from "../contexts.ts";
import type { Extension } from "../extension.ts";

/** The events that a run waits for, as against those of the session and of the user's own input. */
const RUN_EVENT = /^(before_|after_|agent_|turn_|message_|tool_|provider_|context)/;

type Result<Type extends EventType> = EventResult<Type> | undefined;

/** One handler, ready to be called. */
export class Listener<Type extends EventType> {
  constructor(
    readonly extension: Extension,
    private readonly type: Type,
    private readonly handler: EventHandler<Type>,
  ) {}

  /** For a guard. If it throws, or an abort gives up on it, it has not said yes, and the result is `refusal`'s. */
  async ask(event: ExtensionEvent<Type>, refusal: (reason: string) => Result<Type>): Promise<Result<Type>> {
    try {
      const answer = await this.extension.run(() => this.call(event));
      if (answer) return answer[0];
      throw new Error("It had still not answered when the run was stopped.");
    } catch (error) {
      this.report(error);
      const { path } = this.extension;
      return refusal(`Blocked, because the extension ${path} failed while checking this: ${messageOf(error)}`);
    }
  }

  /** Reports what the handler throws, and goes on as if it had returned nothing. */
  async attempt(event: ExtensionEvent<Type>): Promise<Result<Type>> {
    return (await this.extension.attempt(this.type, () => this.call(event)))?.[0];
  }

  report(error: unknown): void {
    this.extension.report(this.type, error);
  }

  /** The result, in a list. Undefined if the handler outlasts the abort of the run that waits for it. */
  private async call(event: ExtensionEvent<Type>): Promise<[EventResult<Type>?] | undefined> {
    // An earlier handler of the same event may have ended the session.
    if (this.extension.state === "retired") return [];
    const signal = RUN_EVENT.test(this.type) ? this.extension.bindings.session?.signal : undefined;
    const result = this.handler(event, contextOf(this.extension)) as Result<Type>;
    return signal && result instanceof Promise ? withAbortGrace(Promise.all([result]), signal) : [await result];
  }
}
