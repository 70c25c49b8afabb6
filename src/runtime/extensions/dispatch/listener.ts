import type { ExtensionContext } from "../api/context.ts";
import type { EventHandler, EventResult, EventType, ExtensionEvent } from "../api/events.ts";
import type { Connection } from "../connection.ts";
import type { Extension } from "../extension.ts";

/** One handler, ready to be called. */
export interface Listener<Type extends EventType> {
  readonly extensionPath: string;
  /** Rejects with what the handler throws. */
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
  connection: Connection,
): Listener<Type> {
  // An earlier handler of the same event may have ended the session.
  const run: Listener<Type>["run"] = async (event) =>
    extension.state === "retired" ? undefined : ((await handler(event, ctx)) as EventResult<Type> | undefined);
  return {
    extensionPath: extension.path,
    run,
    attempt: (event) => connection.attempt(extension, type, () => run(event)),
    report: (error) => connection.report(extension.path, type, error),
  };
}
