// Notices a model that goes round in circles: the same calls, with the same results, and nothing new between them.

import { tmpdir } from "node:os";
import { imagesOf, type ToolCall, type ToolResultMessage, textOf } from "../../../providers/messages.ts";
import type { CustomMessage } from "../../session/messages.ts";

/** How many times a call may recur. One that succeeds, or whose figures change, may be a poll, so it gets more. */
const LIMITS = {
  failed: { remark: 3, stop: 8, what: "failed in the same way" },
  succeeded: { remark: 10, stop: 30, what: "given the same result" },
  failedAlike: { remark: 50, stop: 100, what: "failed, with no pause and only its figures changing," },
};
/** A call this slow is waiting for something. */
const WAITING_MS = 5_000;

/** What differs between two runs of a command, and says nothing of how the work is going. */
const NOISES = Object.values({
  savedOutput: /(?:tool-results|atomic-\d+)[\\/]\S+/,
  temporaryPath: new RegExp(String.raw`(?:${RegExp.escape(tmpdir())}|[\\/]te?mp)[\\/][^\s\\/]+|\b(?:tmp\.|pytest-)\w+`),
  time: /\d\d?:\d\d:\d\d(?:[.,]\d+)?|\b1\d{9}(?:\.?\d+)?/,
  duration: /\b(?:\d+m)?\d+(?:[.,]\d+)? ?(?:[nuµm]?s|(?:milli)?sec(?:ond)?s?)\b/,
  labelled: /(?:pid|process|thread|port|seed|time|duration|elapsed|took|node|localhost)(?:_?ms| id)?\W{1,3}[\d.]+/,
  pid: /\[\d+\]:|==\d+==|\b\d+ +(?=Killed|Aborted|Segmentation)/,
  addressOrUuid: /\b0x[\da-f]{6,}|\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/,
});
const NOISE = new RegExp(NOISES.map(({ source }) => source).join("|"), "gi");

/** A call with its result. Without a `limit`, it may recur for ever. */
interface Sighting {
  key: number | bigint;
  toolName: string;
  limit: keyof typeof LIMITS | false;
}

class Repeats {
  /** How often each has been seen since the last one that was new. */
  readonly counts = new Map<Sighting["key"], number>();
  readonly #seen = new Set<Sighting["key"]>();

  *count(turn: readonly Sighting[]): Generator<[Sighting, count: number]> {
    if (turn.some(({ key }) => !this.#seen.has(key))) this.counts.clear();
    for (const [key, sighting] of new Map(turn.map((each) => [each.key, each]))) {
      const count = (this.counts.get(key) ?? 0) + 1;
      this.#seen.add(key);
      this.counts.set(key, count);
      yield [sighting, count];
    }
  }
}

export class LoopDetector {
  /** Why the run must end, once it must. */
  verdict: string | undefined;
  readonly #same = new Repeats();
  /** No list of noises is complete, so failures are also compared without any of their figures. */
  readonly #alike = new Repeats();

  /** Takes one turn, and gives the remark that it draws, if any. */
  observe(calls: readonly ToolCall[], results: readonly ToolResultMessage[]): CustomMessage | undefined {
    const turn = results.map((result, index) => sightingsOf(calls[index], result));
    const same = this.#same.count(turn.map(({ same }) => same));
    const alike = this.#alike.count(turn.map(({ alike }) => alike));
    let remark: string | undefined;
    for (const [{ toolName, limit }, count] of [...same, ...alike]) {
      if (!limit) continue;
      const fact = `The same ${toolName} call has ${LIMITS[limit].what} ${count} times`;
      if (count === LIMITS[limit].remark)
        remark = `${fact}. Try another way, or tell the user what blocks you. More repeats end the run.`;
      if (count >= LIMITS[limit].stop)
        this.verdict = `${fact}, so the run was stopped. Say what to try instead, or use another model.`;
    }
    if (!remark) return undefined;
    return { role: "custom", customType: "atomic.loop", content: remark, display: true, timestamp: Date.now() };
  }

  /** The user has spoken, which is new. */
  reset(): void {
    this.verdict = undefined;
    this.#same.counts.clear();
    this.#alike.counts.clear();
  }
}

function sightingsOf(call: ToolCall | undefined, result: ToolResultMessage): Record<"same" | "alike", Sighting> {
  const { toolName, content, isError, durationMs = 0 } = result;
  const keyOf = (text: string): Sighting["key"] =>
    Bun.hash(JSON.stringify([toolName, call?.arguments, text, imagesOf(content)]));
  const text = textOf(content).replace(NOISE, "");
  const key = keyOf(text);
  const isQuick = durationMs < WAITING_MS;
  const figureless = isError ? keyOf(text.replace(/\b[a-z_]*\d\w*/gi, "")) : key;
  return {
    same: { key, toolName, limit: isError ? "failed" : isQuick && "succeeded" },
    alike: { key: figureless, toolName, limit: isError && isQuick && "failedAlike" },
  };
}
