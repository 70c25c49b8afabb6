// Notices a model that goes round in circles: the same calls, with the same results, and nothing new between them.

import { type ToolCall, type ToolResultMessage, textOf } from "../../../providers/messages.ts";
import type { CustomMessage } from "../../session/messages.ts";

/** How many times a call may recur. One that succeeds may be a poll, so it gets more. */
const LIMITS = { failed: { remark: 3, stop: 8 }, succeeded: { remark: 10, stop: 30 } };
/** A call that succeeds this slowly is waiting for something. */
const WAITING_MS = 5_000;
/** Each long result is saved under a name of its own. */
const SAVED_OUTPUT = /(?:tool-results|atomic-\d+)[\\/]\S+/g;

export class LoopDetector {
  /** Why the run must end, once it must. */
  verdict: string | undefined;
  readonly #seen = new Set<number | bigint>();
  /** How often each call has been made since the last one that was new, or had a new result. */
  readonly #counts = new Map<number | bigint, number>();

  /** Takes one turn, and gives the remark that it draws, if any. */
  observe(calls: readonly ToolCall[], results: readonly ToolResultMessage[]): CustomMessage | undefined {
    const turn = new Map(results.map((result, index) => [fingerprint(calls[index], result), result]));
    if (turn.keys().some((key) => !this.#seen.has(key))) this.#counts.clear();
    let remark: string | undefined;
    for (const [key, { toolName, isError, durationMs = 0 }] of turn) {
      this.#seen.add(key);
      if (!isError && durationMs >= WAITING_MS) continue;
      const count = (this.#counts.get(key) ?? 0) + 1;
      this.#counts.set(key, count);
      const limits = isError ? LIMITS.failed : LIMITS.succeeded;
      const fact = `The same ${toolName} call has ${isError ? "failed in the same way" : "given the same result"} ${count} times`;
      if (count === limits.remark)
        remark = `${fact}. Try another way, or tell the user what blocks you. More repeats end the run.`;
      if (count >= limits.stop)
        this.verdict = `${fact}, so the run was stopped. Say what to try instead, or use another model.`;
    }
    if (!remark) return undefined;
    return { role: "custom", customType: "atomic.loop", content: remark, display: true, timestamp: Date.now() };
  }

  /** The user has spoken, which is new. */
  reset(): void {
    this.verdict = undefined;
    this.#counts.clear();
  }
}

function fingerprint(call: ToolCall | undefined, { content }: ToolResultMessage): number | bigint {
  const images = content.flatMap((block) => (block.type === "image" ? block.data : []));
  return Bun.hash(JSON.stringify([call?.name, call?.arguments, textOf(content).replace(SAVED_OUTPUT, ""), images]));
}
