import { formatDuration } from "../../render/format.ts";
import { sanitizeLine } from "../../render/sanitize.ts";
import type { SessionEvent } from "../../runtime/agent/events.ts";

/** A model that has sent nothing for this long is said to be keeping us waiting. */
const LONG_SILENCE_MS = 10_000;
/** A tool that has run for this long gets a timer of its own. */
const LONG_CALL_MS = 5000;

/** What the session is busy with, worked out from its events. Times are given to it, in milliseconds. */
export class Activity {
  /** When the work began; undefined while the session is idle. */
  startedAt: number | undefined;
  #prompted = false;
  #running = false;
  #compacting = false;
  #retry: { at: number; attempt: number; maxAttempts: number } | undefined;
  #verb = "Working";
  #lastHeardAt = 0;
  readonly #calls = new Map<string, { name: string; startedAt: number }>();

  get isRetrying(): boolean {
    return this.#retry !== undefined;
  }

  follow(event: SessionEvent, now: number): void {
    this.#lastHeardAt = now;
    switch (event.type) {
      case "message_update":
        this.#verb = event.assistantMessageEvent.type.startsWith("thinking") ? "Thinking" : "Writing";
        return;
      case "message_end":
        this.#verb = "Working";
        break;
      case "turn_end":
      case "agent_end":
        this.#lastHeardAt = Number.POSITIVE_INFINITY; // whatever takes time now, it is not the model
        break;
      case "agent_start":
      case "turn_start":
        this.#running = true;
        this.#retry = undefined;
        this.#verb = "Working";
        break;
      case "agent_settled":
        this.#running = false;
        this.#retry = undefined;
        this.#calls.clear();
        break;
      case "tool_execution_start":
        if (!event.parentToolCallId) this.#calls.set(event.toolCallId, { name: event.toolName, startedAt: now });
        break;
      case "tool_execution_end":
        this.#calls.delete(event.toolCallId);
        break;
      case "auto_retry_start":
      case "summarization_retry_scheduled":
        this.#retry = { at: now + event.delayMs, attempt: event.attempt, maxAttempts: event.maxAttempts };
        break;
      case "auto_retry_end":
      case "summarization_retry_attempt_start":
      case "summarization_retry_finished":
        this.#retry = undefined;
        break;
      case "compaction_start":
      case "compaction_end":
        this.#compacting = event.type === "compaction_start";
        this.#retry = undefined;
        break;
    }
    this.#time(now);
  }

  /** A prompt raises no event while extensions are still reading it. */
  setPromptPending(prompted: boolean, now: number): void {
    this.#prompted = prompted;
    if (prompted && !this.#running) this.#lastHeardAt = Number.POSITIVE_INFINITY;
    this.#time(now);
  }

  /** `usual` replaces the words for ordinary work, but never those for a retry or a compaction. */
  describe(now: number, usual?: string): string {
    if (this.#retry) {
      const { at, attempt, maxAttempts } = this.#retry;
      return `Retry ${attempt} of ${maxAttempts} in ${wholeSeconds(at - now + 999)}`;
    }
    if (this.#compacting) return "Compacting the context";
    if (usual !== undefined) return usual;
    const [first] = this.#calls.values();
    if (first) {
      const what = this.#calls.size > 1 ? `${this.#calls.size} tools` : sanitizeLine(first.name);
      const timed = now - first.startedAt >= LONG_CALL_MS && first.startedAt - (this.startedAt ?? 0) >= LONG_CALL_MS;
      return `Running ${what}${timed ? ` for ${wholeSeconds(now - first.startedAt)}` : ""}`;
    }
    const silence = now - this.#lastHeardAt;
    return silence >= LONG_SILENCE_MS ? `No response from the model for ${wholeSeconds(silence)}` : this.#verb;
  }

  #time(now: number): void {
    const busy = this.#prompted || this.#running || this.#compacting || this.isRetrying;
    this.startedAt = busy ? (this.startedAt ?? now) : undefined;
  }
}

export function wholeSeconds(ms: number): string {
  return ms < 1000 ? "0s" : formatDuration(Math.floor(ms / 1000) * 1000);
}
