// The first step of a search: everything that may hold a hit, the most wanted first. Pages are taken from this list.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { isNotebookName, openEditable, statusOf } from "../files/editable-file.ts";
import { parseAddress } from "../targets/address.ts";
import { openTarget } from "../targets/open-target.ts";
import type { SearchSource, TargetContext } from "../targets/target.ts";
import { type FileRole, ROLES, roleOf } from "./file-role.ts";
import { relativeName } from "./list-files.ts";
import { matchTexts } from "./match-texts.ts";
import { asDefinition, isAscii, type Pattern, patternArguments } from "./pattern.ts";
import { type RipgrepPlace, ripgrepRecords } from "./ripgrep.ts";
import { type GlobScope, globScope, globScopeOf, sortedByDirectory } from "./scope.ts";
import { walkArguments } from "./walk.ts";

/** JSON's quoting hides a notebook's code from the pattern, so the walk lists every notebook for a closer look. */
const ANY_NOTEBOOK = String.raw`--regexp="nbformat": ?\d`;
/** Their names must fit on a command line. */
const MOST_CHECKED_FOR_DEFINITIONS = 300;
const WALK_LIMIT_SECONDS = 30;

export interface Query {
  pattern: Pattern;
  paths: string[];
  gitignore: boolean | undefined;
}

/** `count` and `role` are known for a file that a walk came upon. One that was asked for by name counts as source. */
export type Candidate = SearchSource & { count?: number; role?: FileRole };

export interface Candidates {
  candidates: Candidate[];
  missing: string[];
  /** What the walk could not search, and why. */
  passedOver: string[];
}

export async function findCandidates(query: Query, context: TargetContext): Promise<Candidates> {
  const found: Candidate[][] = [];
  const missing: string[] = [];
  const passedOver: string[] = [];
  for (const written of query.paths) {
    const place = await placeAt(written, context);
    const here = Array.isArray(place) ? place : place && (await walk(place, query, context, passedOver));
    for (const source of here ?? []) {
      if (source.kind === "text" && source.whySkipped) passedOver.push(`${source.name} (${source.whySkipped})`);
    }
    if (here) found.push(await withoutMisses(here, query.pattern, context));
    else missing.push(written);
  }
  const byName = Map.groupBy(found.flat(), ({ name }) => name);
  return { candidates: [...byName.values().flatMap(joinRanges)], missing, passedOver: [...new Set(passedOver)] };
}

/** A file may be named twice, with different lines. */
function joinRanges(same: Candidate[]): Candidate[] {
  if (same.length === 1) return same;
  const ranges = same.every(({ ranges }) => ranges) ? same.flatMap(({ ranges }) => ranges ?? []) : undefined;
  return same.slice(0, 1).map((candidate) => ({ ...candidate, ranges }));
}

/** Things to search, or a folder to walk. Undefined if nothing is there. */
async function placeAt(written: string, context: TargetContext): Promise<SearchSource[] | GlobScope | undefined> {
  const { session } = context;
  const address = parseAddress(written, session.environment.cwd);
  if ("path" in address && !existsSync(address.path)) {
    const scope = globScopeOf(written, session);
    return scope && existsSync(scope.root) ? scope : undefined;
  }
  const searchSources = await (await openTarget(written, context)).searchSources();
  const [first] = searchSources;
  const isDirectory = first?.kind === "path" && statusOf(first.path, first.name).isDirectory();
  return isDirectory ? globScope(first.path, "**") : sortedByDirectory(searchSources, ({ name }) => name);
}

async function walk(
  scope: GlobScope,
  { pattern, gitignore }: Query,
  { session, signal }: TargetContext,
  passedOver: string[],
): Promise<Candidate[]> {
  const { root } = scope;
  const deadline = AbortSignal.timeout(WALK_LIMIT_SECONDS * 1_000);
  // Without --binary, ripgrep silently gives up on a file at its first NUL.
  const mode = ["--count", "--null", "--binary", ...walkArguments(root, { ...scope.walk, gitignore })];
  const list = (encoding: string): Promise<string[]> =>
    ripgrepRecords([...mode, `--encoding=${encoding}`, ...patternArguments(pattern), ANY_NOTEBOOK, "."], {
      cwd: root,
      separator: "\n",
      signal: AbortSignal.any([signal, deadline]),
      onUnreadable: (route, cause) => passedOver.push(`${session.nameOf(join(root, route))} (${cause})`),
    });
  // A file that is not Unicode is read as Windows-1252, where only ASCII has the same bytes.
  const encodings = isAscii(pattern) ? ["auto"] : ["auto", "windows-1252"];
  const output = (await Promise.all(encodings.map(list))).flat();
  // A name may hold a line break, so the output is split only at the counts.
  const rows = output.join("\n").matchAll(/(?:\r?\n)?([^\0]+)\0(\d+)/g);
  if (deadline.aborted) passedOver.push(`the rest of ${session.nameOf(root)} (over ${WALK_LIMIT_SECONDS} seconds)`);
  const matching = rows
    .map(([, printed = "", count]) => {
      const route = relativeName(printed);
      return { route, path: join(root, route), count: Number(count), role: roleOf(route) };
    })
    .filter(({ route, path }) => scope.matches(route) && !session.environment.isHidden(path));
  const byRole = Map.groupBy(
    sortedByDirectory(matching, ({ route }) => route),
    ({ role }) => role,
  );
  const sources = (byRole.get("source") ?? []).slice(0, MOST_CHECKED_FOR_DEFINITIONS).map(({ route }) => route);
  const defining = await filesDefining(pattern, sources, { cwd: root, signal });
  const prefix = session.nameOf(root) === "." ? "" : `${session.nameOf(root).replace(/\/$/, "")}/`;
  return ROLES.flatMap((role) => byRole.get(role) ?? [])
    .sort((a, b) => Number(defining.has(b.route)) - Number(defining.has(a.route)))
    .map(({ route, path, count, role }) => ({ kind: "path", path, name: prefix + route, count, role }));
}

async function filesDefining(pattern: Pattern, routes: string[], run: RipgrepPlace): Promise<Set<string>> {
  if (routes.length < 2) return new Set();
  const args = ["--files-with-matches", "--null", ...patternArguments(asDefinition(pattern)), "--", ...routes];
  // Only the order is at stake, and a few patterns cannot be put inside another.
  return new Set(await ripgrepRecords(args, { ...run, separator: "\0" }).catch(() => []));
}

/** Drops the texts and notebooks that have no hit, so that they take up no place on a page. */
async function withoutMisses(
  candidates: Candidate[],
  pattern: Pattern,
  { session, signal }: TargetContext,
): Promise<Candidate[]> {
  const unsure = candidates.filter(({ kind, name }) => kind === "text" || isNotebookName(name));
  if (unsure.length === 0) return candidates;
  const texts = await Array.fromAsync(unsure, async (source) =>
    source.kind === "text" ? source.lines : (await openEditable(source.path, source.name)).lines,
  );
  const hits = await matchTexts(texts, pattern, { cwd: session.environment.cwd, signal });
  const counts = new Map(unsure.map((candidate, index) => [candidate, hits[index]?.length ?? 0]));
  return candidates.flatMap((candidate) => {
    const count = counts.get(candidate);
    return count === undefined ? candidate : count > 0 ? { ...candidate, count } : [];
  });
}
