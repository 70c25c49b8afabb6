// The first step of a search: the sorted list of everything that may hold a hit, from which one page is taken.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { isNotebookName, openEditable, statusOf } from "../files/editable-file.ts";
import { parseAddress } from "../targets/address.ts";
import { openTarget } from "../targets/open-target.ts";
import type { Haystack, TargetContext } from "../targets/target.ts";
import { listFiles } from "./list-files.ts";
import { matchTexts } from "./match-texts.ts";
import { type Pattern, patternArguments } from "./pattern.ts";
import { type GlobScope, globScope, globScopeOf, sortedByDirectory } from "./scope.ts";

/** A larger file is searched only if it is named. */
export const MAX_WALKED_FILE_BYTES = 4 * 1024 ** 2;
/** JSON's quoting hides a notebook's code from the pattern, so the walk lists every notebook for a closer look. */
const ANY_NOTEBOOK = String.raw`--regexp="nbformat": ?\d`;

export interface Query {
  pattern: Pattern;
  paths: string[];
  gitignore: boolean | undefined;
}

interface Candidates {
  candidates: Haystack[];
  missing: string[];
}

export async function findCandidates(query: Query, context: TargetContext): Promise<Candidates> {
  const found: Haystack[][] = [];
  const missing: string[] = [];
  for (const written of query.paths) {
    const haystacks = await haystacksAt(written, query, context);
    if (haystacks) found.push(await withoutMisses(haystacks, query.pattern, context));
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
  const { session } = context;
  const address = parseAddress(written, session.environment.cwd);
  if ("path" in address && !existsSync(address.path)) {
    const scope = globScopeOf(written, session);
    return scope && existsSync(scope.root) ? matchingFiles(scope, query, context) : undefined;
  }
  const haystacks = await (await openTarget(written, context)).haystacks();
  const [first] = haystacks;
  const isDirectory = first?.kind === "path" && statusOf(first.path, first.name).isDirectory();
  return isDirectory ? matchingFiles(globScope(first.path, "**"), query, context) : haystacks;
}

async function matchingFiles(
  { root, walk, matches }: GlobScope,
  query: Query,
  { session, signal }: TargetContext,
): Promise<Haystack[]> {
  const matching = [`--max-filesize=${MAX_WALKED_FILE_BYTES}`, ...patternArguments(query.pattern), ANY_NOTEBOOK];
  const batches = await Array.fromAsync(listFiles(root, { ...walk, gitignore: query.gitignore, matching, signal }));
  return batches
    .flat()
    .filter(matches)
    .map((route) => join(root, route))
    .map((path) => ({ kind: "path", path, name: session.nameOf(path) }));
}

/** Drops the texts and notebooks that have no hit, so that they take up no place on a page. */
async function withoutMisses(
  haystacks: Haystack[],
  pattern: Pattern,
  { session, signal }: TargetContext,
): Promise<Haystack[]> {
  const unsure = haystacks.filter(({ kind, name }) => kind === "text" || isNotebookName(name));
  if (unsure.length === 0) return haystacks;
  const texts = await Array.fromAsync(unsure, async (haystack) =>
    haystack.kind === "text" ? haystack.lines : (await openEditable(haystack.path, haystack.name)).lines,
  );
  const hits = await matchTexts(texts, pattern, { cwd: session.environment.cwd, signal });
  const misses = new Set(unsure.filter((_, index) => !hits[index]?.length));
  return haystacks.filter((haystack) => !misses.has(haystack));
}
