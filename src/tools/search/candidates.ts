// The first step of a search: the sorted list of everything that may hold a hit, from which one page is taken.

import { join } from "node:path";
import { statusOf } from "../files/editable-file.ts";
import { exists } from "../files/file-path.ts";
import { openTarget } from "../targets/open-target.ts";
import type { Haystack, TargetContext } from "../targets/target.ts";
import { listFiles } from "./list-files.ts";
import { matchTexts } from "./match-texts.ts";
import { type Pattern, patternArguments } from "./pattern.ts";
import { type GlobScope, globScope, globScopeOf, sortedByDirectory } from "./scope.ts";

/** A larger file is searched only if it is named. */
export const MAX_WALKED_FILE_BYTES = 4 * 1024 ** 2;

export interface Query {
  pattern: Pattern;
  paths: string[];
  gitignore: boolean | undefined;
}

export async function findCandidates(
  query: Query,
  context: TargetContext,
): Promise<{ candidates: Haystack[]; missing: string[] }> {
  const found: Haystack[][] = [];
  const missing: string[] = [];
  for (const written of query.paths) {
    const haystacks = await haystacksAt(written, query, context);
    if (haystacks) found.push(haystacks);
    else missing.push(written);
  }
  const byName = Map.groupBy(found.flat(), ({ name }) => name);
  return { candidates: sortedByDirectory(byName.values().flatMap(joinRanges), ({ name }) => name), missing };
}

/** A file may be named twice, with different lines. */
function joinRanges(same: Haystack[]): Haystack[] {
  const ranges = same.every((haystack) => haystack.ranges)
    ? same.flatMap((haystack) => haystack.ranges ?? [])
    : undefined;
  return same.slice(0, 1).map((haystack) => ({ ...haystack, ranges }));
}

/** Undefined if nothing is there. */
async function haystacksAt(written: string, query: Query, context: TargetContext): Promise<Haystack[] | undefined> {
  const { session, signal } = context;
  const target = await openTarget(written, context);
  const haystacks = await target.haystacks();
  const [first] = haystacks;
  if (first?.kind !== "path") {
    const texts = haystacks.map((haystack) => (haystack.kind === "text" ? haystack.lines : []));
    const hits = await matchTexts(texts, query.pattern, { cwd: session.environment.cwd, signal });
    return haystacks.filter((_, index) => hits[index]?.length);
  }
  if (exists(first.path)) {
    return statusOf(first.path, first.name).isDirectory()
      ? matchingFiles(globScope(first.path, "**"), query, context)
      : haystacks;
  }
  const scope = globScopeOf(written, session);
  return scope && exists(scope.root) ? matchingFiles(scope, query, context) : undefined;
}

async function matchingFiles(
  { root, walk, matches }: GlobScope,
  query: Query,
  { session, signal }: TargetContext,
): Promise<Haystack[]> {
  const matching = [`--max-filesize=${MAX_WALKED_FILE_BYTES}`, ...patternArguments(query.pattern)];
  const batches = await Array.fromAsync(listFiles(root, { ...walk, gitignore: query.gitignore, matching, signal }));
  return batches
    .flat()
    .filter(matches)
    .map((route) => join(root, route))
    .map((path) => ({ kind: "path", path, name: session.nameOf(path) }));
}
