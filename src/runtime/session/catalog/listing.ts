import { dirname, join } from "node:path";
import { setImmediate } from "node:timers/promises";
import * as z from "zod";
import { PRIVATE_FILE_MODE, replaceFile } from "../../../platform/atomic-write.ts";
import { tryOr } from "../../../platform/errors.ts";
import { readJsonFile } from "../../../platform/json-file.ts";
import {
  belongsTo,
  isForeignSession,
  type SessionLocation,
  type SessionScope,
  type StoredFile,
  storedFiles,
} from "./locations.ts";
import { readSessionInfo, type SessionInfo, sessionInfoSchema } from "./session-info.ts";

export type ListProgress = (done: number, total: number) => void;

/** How long the event loop may be held, so that a picker stays responsive. */
const SLICE_MS = 12;

const Listed = z.object({ bytes: z.number(), modifiedMs: z.number(), info: sessionInfoSchema });
type Listed = z.infer<typeof Listed>;
const Cache = z.object({ sessions: z.array(Listed) });

/** The user's sessions, the one most recently spoken in first. */
export async function listSessions(
  place: SessionLocation,
  scope: SessionScope,
  onProgress?: ListProgress,
): Promise<SessionInfo[]> {
  const files = storedFiles(place, scope);
  const listed: SessionInfo[] = [];
  const ownIds = new Set<string>();
  let done = 0;
  for (const info of await describeAll(files, place.agentDir, () => onProgress?.(++done, files.length))) {
    // Files come newest first, so one of pi's is hidden only behind a copy that has been used since.
    if (!isForeignSession(info.path, place)) ownIds.add(info.id);
    else if (ownIds.has(info.id)) continue;
    if (!info.internal && (scope === "all" || belongsTo(info, place))) listed.push(info);
  }
  return listed.sort((a, b) => b.modified.getTime() - a.modified.getTime());
}

/** Yields each item, pausing now and then to let input through. */
export async function* paced<Item>(items: Iterable<Item>): AsyncGenerator<Item> {
  let sliceEnd = performance.now() + SLICE_MS;
  for (const item of items) {
    yield item;
    if (performance.now() < sliceEnd) continue;
    await setImmediate();
    sliceEnd = performance.now() + SLICE_MS;
  }
}

/** A cache that fails only costs time, and one unreadable session must not hide the others. */
async function describeAll(files: StoredFile[], agentDir: string, onFile: () => void): Promise<SessionInfo[]> {
  const described = new Map<StoredFile, SessionInfo>();
  for (const [folder, group] of Map.groupBy(files, ({ path }) => dirname(path))) {
    const cachePath = join(agentDir, "cache", "sessions", `${Bun.hash(folder).toString(36)}.json`);
    const cached = tryOr(() => readJsonFile(cachePath, Cache))?.sessions ?? [];
    const byPath = new Map(cached.map((listed) => [listed.info.path, listed]));
    const sessions: Listed[] = [];
    for await (const file of paced(group)) {
      const listed = refresh(byPath.get(file.path), file);
      onFile();
      if (!listed) continue;
      sessions.push(listed);
      described.set(file, listed.info);
    }
    const unchanged =
      sessions.length === cached.length && sessions.every((listed) => byPath.get(listed.info.path) === listed);
    if (!unchanged) tryOr(() => replaceFile(cachePath, JSON.stringify({ sessions }), PRIVATE_FILE_MODE));
  }
  return files.flatMap((file) => described.get(file) ?? []);
}

function refresh(known: Listed | undefined, { path, bytes, modifiedMs }: StoredFile): Listed | undefined {
  if (known?.bytes === bytes && known.modifiedMs === modifiedMs) return known;
  const info = tryOr(() => readSessionInfo(path));
  return info && { bytes, modifiedMs, info };
}
