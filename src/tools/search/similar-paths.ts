import { posix } from "node:path";
import type { TargetContext } from "../targets/target.ts";
import { listFiles } from "./list-files.ts";

const MOST_OFFERED = 5;
const TIME_LIMIT_MS = 1_000;

/** Advice for a path that does not exist: the project's files that it may have meant, the likeliest first. */
export async function adviseOnMissing(name: string, { session, signal }: TargetContext): Promise<string> {
  const wanted = describe(name);
  const scored = new Map<string, number>();
  const deadline = AbortSignal.any([signal, AbortSignal.timeout(TIME_LIMIT_MS)]);
  const { cwd, isHidden } = session.environment;
  for await (const batch of listFiles(cwd, { signal: deadline, isHidden })) {
    for (const route of batch) {
      for (const candidate of [route, `${posix.dirname(route)}/`]) {
        const score = scored.get(candidate) ?? likeness(wanted, describe(candidate));
        if (score > 0) scored.set(candidate, score);
      }
    }
  }
  const best = [...scored].sort(([a, ofA], [b, ofB]) => ofB - ofA || a.localeCompare(b)).slice(0, MOST_OFFERED);
  return best.length > 0 ? `Did you mean ${best.map(([route]) => route).join(", ")}?` : "Check the path with find.";
}

interface Name {
  folders: string[];
  /** Without its extension, letter case or separators. */
  stem: string;
  extension: string;
}

function describe(path: string): Name {
  const { dir, name, ext } = posix.parse(path.toLowerCase());
  return { folders: dir.split("/").filter(Boolean), stem: name.replace(/[-_. ]/g, ""), extension: ext };
}

/** Zero for names that are not alike. */
function likeness(wanted: Name, found: Name): number {
  const isSame = wanted.stem === found.stem;
  if (!wanted.stem || (!isSame && !isNear(wanted.stem, found.stem))) return 0;
  const sharedFolders = wanted.folders.filter((folder) => found.folders.includes(folder)).length;
  return (
    (isSame ? 10 : 1) + (wanted.extension === found.extension ? 2 : 0) + sharedFolders - found.folders.length / 100
  );
}

/** Whether the two differ only in one short stretch: a typo, a plural, or CHANGES for CHANGELOG. */
function isNear(a: string, b: string): boolean {
  const shorter = Math.min(a.length, b.length);
  let head = 0;
  while (head < shorter && a[head] === b[head]) head++;
  let tail = 0;
  while (head + tail < shorter && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  return head + tail >= 3 && head + tail >= 0.65 * Math.max(a.length, b.length);
}
