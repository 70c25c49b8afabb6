import type { Diagnostic } from "../../platform/errors.ts";
import type { SessionEvent } from "../../runtime/agent/events.ts";

/** What a person who sees only the answer should be told of an event, if anything. */
export function diagnosticOf(event: SessionEvent): Diagnostic | undefined {
  const message = warningOf(event);
  if (message !== undefined) return { type: "warning", message };
  return event.type === "notice" ? event.notice : undefined;
}

function warningOf(event: SessionEvent): string | undefined {
  switch (event.type) {
    case "auto_retry_start":
      return `${event.errorMessage} Retry ${event.attempt} of ${event.maxAttempts} in ${Math.ceil(event.delayMs / 1000)} s.`;
    case "model_fallback_start":
      return `${event.from} failed, so atomic is switching to ${event.to}. ${event.reason}`;
    case "compaction_end":
      return event.errorMessage ?? event.result?.warning;
    default:
      return undefined;
  }
}
