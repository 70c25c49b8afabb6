// What the model knows of each file: the versions that it has tags for, and which of their lines it was shown.

import * as z from "zod";
import { isJsonObject } from "../../platform/json-file.ts";
import type { SnapshotRecord } from "../details.ts";
import { splitLines } from "../output/truncate.ts";
import { type LineRange, mergeRanges } from "../text/line-ranges.ts";
import type { Splice } from "../text/splice.ts";

/** Past this the oldest texts are dropped. Their tags still work while the file is unchanged. */
const MAX_STORED_CHARS = 32 * 1024 ** 2;
const MAX_STEPS = 64;
const TAG_COUNT = 0x10000;

export interface Snapshot extends SnapshotRecord {
  /** Missing after a resume or an eviction, until the file is seen with this text again. */
  text?: string | undefined;
}

interface History {
  byTag: Map<string, Snapshot>;
  latest?: Snapshot;
  /** The unbroken run of our own edits that led to `latest`. Their rows are blanked: only the number matters. */
  steps: { from: Snapshot; splices: Splice[] }[];
}

export class SnapshotStore {
  private readonly histories = new Map<string, History>();
  /** Least recently used first. */
  private readonly withText = new Set<Snapshot>();
  private storedChars = 0;

  /** `onText` is given each whole text before any part of it is shown. */
  constructor(
    pastDetails: Iterable<unknown>,
    private readonly onText: (path: string, text: string) => void,
  ) {
    const shown = z.array(z.tuple([z.number(), z.number()]));
    const records = z.array(z.object({ path: z.string(), tag: z.string(), hash: z.string(), shown }));
    for (const details of pastDetails) {
      if (!isJsonObject(details) || !details.snapshots) continue;
      for (const record of records.safeParse(details.snapshots).data ?? []) {
        const history = this.historyOf(record.path);
        history.byTag.set(record.tag, record);
        history.latest = record;
      }
    }
  }

  find(path: string, tag: string): Snapshot | undefined {
    return this.histories.get(path)?.byTag.get(tag);
  }

  latest(path: string): Snapshot | undefined {
    return this.histories.get(path)?.latest;
  }

  /** The snapshot of a file as it is now. */
  observe(path: string, text: string): Snapshot {
    const history = this.historyOf(path);
    const previous = history.latest;
    const snapshot = this.intern(path, text);
    if (snapshot !== previous) history.steps = [];
    return snapshot;
  }

  /** The snapshot of what our own edit made of `before`. */
  recordEdit(before: Snapshot, text: string, splices: readonly Splice[]): Snapshot {
    const history = this.historyOf(before.path);
    const blanked = splices.map((splice) => ({ ...splice, rows: new Array<string>(splice.rows.length).fill("") }));
    history.steps = [...history.steps.slice(1 - MAX_STEPS), { from: before, splices: blanked }];
    return this.intern(before.path, text);
  }

  /** Our own edits from `snapshot` to the latest version; undefined if anything else changed the file meanwhile. */
  editsSince(snapshot: Snapshot): Splice[][] | undefined {
    const { steps } = this.historyOf(snapshot.path);
    const first = steps.findLastIndex(({ from }) => from === snapshot);
    return first < 0 ? undefined : steps.slice(first).map(({ splices }) => splices);
  }

  private historyOf(path: string): History {
    return this.histories.getOrInsertComputed(path, () => ({ byTag: new Map(), steps: [] }));
  }

  private intern(path: string, text: string): Snapshot {
    this.onText(path, text);
    const history = this.historyOf(path);
    const snapshot = history.latest?.text === text ? history.latest : snapshotFor(path, text, history.byTag);
    history.latest = snapshot;
    if (!this.withText.delete(snapshot)) this.storedChars += text.length;
    snapshot.text = text;
    this.withText.add(snapshot);
    for (const oldest of this.withText) {
      if (this.storedChars <= MAX_STORED_CHARS || oldest === snapshot) break;
      this.storedChars -= oldest.text?.length ?? 0;
      this.withText.delete(oldest);
      oldest.text = undefined;
    }
    return snapshot;
  }
}

/** Two texts of one file never share a tag: on a collision, the next free tag is taken. */
function snapshotFor(path: string, text: string, byTag: Map<string, Snapshot>): Snapshot {
  const hash = hashOf(text);
  // Trailing blanks are left out. The look-behind keeps a long run from being scanned again at each of its positions.
  const preferred = Bun.hash.xxHash32(text.replace(/(?<![ \t])[ \t]+(?=\n|$)/g, ""));
  for (let probe = 0; ; probe++) {
    const tag = ((preferred + probe) % TAG_COUNT).toString(16).toUpperCase().padStart(4, "0");
    const holder = byTag.get(tag);
    if (holder?.hash === hash) return holder;
    if (holder && probe < TAG_COUNT) continue;
    const snapshot = { path, tag, hash, shown: [] };
    byTag.set(tag, snapshot);
    return snapshot;
  }
}

function hashOf(text: string): string {
  return Bun.SHA256.hash(text, "base64url").slice(0, 22);
}

export function isSnapshotOf(snapshot: Snapshot, text: string): boolean {
  return snapshot.text === undefined ? snapshot.hash === hashOf(text) : snapshot.text === text;
}

export function linesOf({ text }: Snapshot): string[] | undefined {
  return text === undefined ? undefined : splitLines(text);
}

/** Notes that the model has seen these lines, and returns what the result's details must keep. */
export function markShown(snapshot: Snapshot, ranges: readonly LineRange[]): SnapshotRecord {
  snapshot.shown = mergeRanges([...snapshot.shown, ...ranges]);
  const { path, tag, hash, shown } = snapshot;
  return { path, tag, hash, shown };
}

export function headerOf(name: string, { tag }: Snapshot): string {
  return `[${name}#${tag}]`;
}
