import { withAbortGrace } from "../../../platform/abort-grace.ts";
import type { ExtensionContext } from "../api/context.ts";
import type { EventHandler, EventResult, EventType, ExtensionEvent } from "../api/events.ts";
import type { Bindings } from "../bindings.ts";
import type { Extension } from "../extension.ts";

/** The events that a run waits for, as against those of the session and of the user's own input. */
const RUN_EVENT = /^(before_|after_|agent_|turn_|message_|tool_|provider_|context)/;

/** One handler, ready to be called. */
export interface Listener<Type extends EventType> {
  readonly extensionPath: string;
  readonly bundled: boolean;
  /** For guards. Rejects with what the handler throws, or if an abort gives up on it. */
  run(event: ExtensionEvent<Type>): Promise<EventResult<Type> | undefined>;
  /** Reports what the handler throws, and goes on as if it had returned nothing. */
  attempt(event: ExtensionEvent<Type>): Promise<EventResult<Type> | undefined>;
  report(error: unknown): void;
}

export interface Subscriber {
  extension: Extension;
  ctx: ExtensionContext;
}

export function listenerOf<Type extends EventType>(
  type: Type,
  handler: EventHandler<Type>,
  { extension, ctx }: Subscriber,
  bindings: Bindings,
): Listener<Type> {
  /** `ifAbandoned` stands in for a handler that outlasts the abort of the run that waits for it. */
  async function call(
    event: ExtensionEvent<Type>,
    ifAbandoned: () => undefined,
  ): Promise<EventResult<Type> | undefined> {
    // An earlier handler of the same event may have ended the session.
    if (extension.state === "retired") return undefined;
    const signal = RUN_EVENT.test(type) ? bindings.session?.signal : undefined;
    const result = handler(event, ctx) as EventResult<Type> | undefined;
    if (!signal || !(result instanceof Promise)) return result;
    const settled = await withAbortGrace(Promise.all([result]), signal);
    return settled ? settled[0] : ifAbandoned();
  }
  return {
    extensionPath: extension.path,
    bundled: extension.bundled,
    run: (event) =>
      call(event, () => {
        throw new Error("It had still not answered when the run was stopped.");
      }),
    attempt: (event) => bindings.attempt(extension, type, () => call(event, () => undefined)),
    report: (error) => bindings.report(extension.path, type, error),
  };
}
