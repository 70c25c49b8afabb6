// Notices a model that goes round in circles: the same calls, with the same results, and nothing new between them.

import { tmpdir } from "node:os";
import { imagesOf, type ToolCall, type ToolResultMessage, textOf } from "../../../providers/messages.ts";
import type { CustomMessage } from "../../session/messages.ts";

/** How many times a call may recur. One that succeeds, follows a pause or has new figures may be a poll, so it gets more. */
const LIMITS = {
  failed: { remark: 3, stop: 8, what: "failed in the same way" },
  succeeded: { remark: 10, stop: 30, what: "given the same result" },
  polled: { remark: 50, stop: 100, what: "given the same result after a pause" },
  alike: { remark: 50, stop: 100, what: "been made, with no pause and only its figures changing," },
};
/** A call this slow is waiting for something. */
const WAITING_MS = 5_000;
/** Each long result is saved under a name of its own. */
const SAVED_OUTPUT = /(?:tool-results|atomic-\d+)[\\/]\S+/g;
const FIGURE = /\b[a-z_]*\d\w*/gi;

/** What differs between two runs of a command, and says nothing of how the work is going. */
const NOISES = Object.values({
  savedOutput: SAVED_OUTPUT,
  temporaryPath: new RegExp(String.raw`(?:${RegExp.escape(tmpdir())}|[\\/]te?mp)[\\/][^\s\\/]+|\b(?:tmp\.|pytest-)\w+`),
  time: /\d\d?:\d\d:\d\d(?:[.,]\d+)?|\b1\d{9}(?:\.?\d+)?/,
  duration: /\b(?:\d+m)?\d+(?:[.,]\d+)? ?(?:[nuµm]?s|(?:milli)?sec(?:ond)?s?)\b/,
  // But "import 3", "node 3 of 9" and "process: 3%" tell of progress.
  labelled:
    /(?<![a-z])(?:p?pid|process|thread|port|seed|time|duration|elapsed|took|node|localhost)(?:_?ms| id)?\W{1,3}[\d.]+(?![\d.%]|\/\d| of )/,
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

/** From strict to loose. What looks like noise may be news, and no list of noises is complete, so each keeps a count. */
const COMPARISONS = ["exact", "noiseless", "figureless"] as const;
type Sightings = Record<(typeof COMPARISONS)[number], Sighting>;

class Repeats {
  /** How often each has been seen since the last one that was new. */
  readonly counts = new Map<Sighting["key"], number>();
  private readonly seen = new Set<Sighting["key"]>();

  constructor(private readonly comparison: keyof Sightings) {}

  count(turn: readonly Sightings[]): [Sighting, count: number][] {
    const distinct = new Map(turn.map(({ [this.comparison]: sighting }) => [sighting.key, sighting]));
    if (!this.seen.isSupersetOf(distinct)) this.counts.clear();
    return Array.from(distinct, ([key, sighting]) => {
      const count = (this.counts.get(key) ?? 0) + 1;
      this.seen.add(key);
      this.counts.set(key, count);
      return [sighting, count];
    });
  }
}

export class LoopDetector {
  /** Why the run must end, once it must. */
  verdict: string | undefined;
  readonly #repeats = COMPARISONS.map((comparison) => new Repeats(comparison));
  readonly #calls = new Set<number | bigint>();
  #justPaused = false;

  /** Takes one turn, and gives the remark that it draws, if any. */
  observe(calls: readonly ToolCall[], results: readonly ToolResultMessage[]): CustomMessage | undefined {
    const pauses = results.some((result, index) => isPause(calls[index], result));
    const isPoll = pauses || this.#justPaused;
    this.#justPaused = pauses;
    const turn = results.map((result, index) => this.#sightingsOf(calls[index], result, isPoll));
    let remark: string | undefined;
    for (const [{ toolName, limit }, count] of this.#repeats.flatMap((repeats) => repeats.count(turn))) {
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
    for (const { counts } of this.#repeats) counts.clear();
  }

  #sightingsOf(call: ToolCall | undefined, result: ToolResultMessage, isPoll: boolean): Sightings {
    const { toolName, content, isError, durationMs = 0 } = result;
    const callKey = Bun.hash(JSON.stringify([toolName, call?.arguments, imagesOf(content), isPoll]));
    const recurs = this.#calls.has(callKey);
    this.#calls.add(callKey);
    const seen = (text: string, limit: Sighting["limit"]): Sighting => ({
      key: Bun.hash(text, callKey),
      toolName,
      limit,
    });
    const isQuick = durationMs < WAITING_MS;
    const isHasty = isQuick && !isPoll;
    if (isError) {
      const text = textOf(content).replace(NOISE, "");
      return {
        exact: seen(text, false),
        noiseless: seen(text, isPoll ? "polled" : "failed"),
        figureless: seen(text.replace(FIGURE, ""), isHasty && "alike"),
      };
    }
    const text = textOf(content).replace(SAVED_OUTPUT, "");
    // Most calls are made once, and need not pay for a search of their result.
    const noiseless = recurs ? text.replace(NOISE, "") : text;
    return {
      exact: seen(text, isHasty && "succeeded"),
      noiseless: seen(noiseless, isQuick && (isPoll ? "polled" : "alike")),
      figureless: seen(noiseless, false),
    };
  }
}

/** A slow test run is not one: the call has to ask for the wait. */
function isPause(call: ToolCall | undefined, { durationMs = 0 }: ToolResultMessage): boolean {
  return durationMs >= WAITING_MS && /\b(?:sleep|wait)\b/i.test(Object.values(call?.arguments ?? {}).join(" "));
}
