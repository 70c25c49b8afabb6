import { UserError } from "../../platform/errors.ts";
import { plural } from "../../platform/plural.ts";
import type { SearchDetails, SnapshotRecord } from "../details.ts";
import { headerOf, markShown } from "../hashline/snapshots.ts";
import { MAX_OUTPUT_BYTES } from "../output/truncate.ts";
import { type Definition, innermostAt, qualifiedName } from "../syntax/outline.ts";
import { IMPORTS } from "../syntax/part.ts";
import type { TargetContext } from "../targets/target.ts";
import { describeRanges, includesLine, type LineRange } from "../text/line-ranges.ts";
import { CONTEXT_ROW_BYTES, type RowPage } from "../text/row-page.ts";
import { type ToolResult, textResult } from "../tool.ts";
import type { ToolSession } from "../tool-session.ts";
import { type Candidate, type Candidates, findCandidates, type Query } from "./candidates.ts";
import { chooseRows } from "./choose-rows.ts";
import { findHits, type Searched } from "./find-hits.ts";
import { isAscii, type Pattern } from "./pattern.ts";
import { searchedPaths } from "./scope.ts";
import type { SearchInput } from "./search-input.ts";
import { adviseOnMissing } from "./similar-paths.ts";

const FILES_PER_PAGE = 30;
/** About 2,500 tokens. Twice that if the caller asks for context. */
const PAGE_BYTES = 10_000;
/** With less room than this, the next file waits for the next page. */
const ROOM_FOR_A_FILE = 4_096;
const GENERATED_ROW_BYTES = 160;
const LONGEST_LABEL = 60;
const MOST_NAMED = 25;

interface List extends Candidates {
  /** How many of the candidates each top folder holds. */
  folders: Map<string, number>;
}

/** Each session's latest list, so that its later pages follow on from the first. */
const latestLists = new WeakMap<ToolSession, { query: Query; list: List }>();

export async function search(input: SearchInput, context: TargetContext): Promise<ToolResult<SearchDetails>> {
  const { session, signal, isForProgram } = context;
  const { skip = 0, gitignore } = input;
  const pattern = {
    source: input.pattern,
    ignoreCase: input.i || input.ignoreCase || input.case === false,
    literal: input.literal,
  };
  const paths = searchedPaths(input, session);
  const list = await listFor({ pattern, paths, gitignore }, skip, context);
  const { candidates, missing, passedOver } = list;
  if (missing.length === paths.length) {
    throw new UserError(`${missing.join(", ")} does not exist. ${await adviseOnMissing(missing[0] ?? "", context)}`);
  }

  const { contextBefore, contextAfter } = session.environment.settings.search;
  const padding = { before: input.context ?? contextBefore, after: input.context ?? contextAfter };
  const reach = Math.max(padding.before, padding.after);
  const files = await findHits(candidates.slice(skip, skip + FILES_PER_PAGE), { pattern, reach }, context);
  signal.throwIfAborted();
  const room = isForProgram ? MAX_OUTPUT_BYTES : PAGE_BYTES * (input.context ? 2 : 1);
  const rows = chooseRows(files, { room, padding, isFixed: input.context !== undefined });

  const page = session.newPage();
  const snapshots: SnapshotRecord[] = [];
  const taken: Searched[] = [];
  for (const [index, file] of files.entries()) {
    if (page.room < ROOM_FOR_A_FILE || page.isFull) break;
    taken.push(file);
    if (file.hits.length > 0) snapshots.push(...addFile(file, rows[index] ?? [], page, session));
  }
  const matched = taken.filter(({ hits }) => hits.length > 0);
  const rest = candidates.slice(skip + taken.length);
  const unsearched = [...taken.flatMap(({ name, problem }) => (problem ? whyNot(name, problem) : [])), ...passedOver];
  if (rest.length > 0)
    page.note(
      `[${plural(rest.length, "more file")}, at skip=${skip + taken.length}: ${tally(list, skip + taken.length)}]`,
    );
  else if (matched.length === 0) page.note(whyNothing(pattern, skip, candidates.length));
  if (unsearched.length > 0) page.note(`[Not searched: ${listed(unsearched)}]`);
  if (missing.length > 0) page.note(`[Not found: ${missing.join(", ")}]`);
  return textResult(page.text, {
    scopePath: paths.join(", "),
    matchCount: matched.reduce((total, { hits }) => total + hits.length, 0),
    fileCount: matched.length,
    files: matched.map(({ name }) => name),
    fileMatches: Object.fromEntries(matched.map(({ name, hits }) => [name, hits.length])),
    ...(missing.length > 0 && { missingPaths: missing }),
    ...(rest.length > 0 && { fileLimitReached: taken.length }),
    snapshots,
  });
}

async function listFor(query: Query, skip: number, context: TargetContext): Promise<List> {
  const { session } = context;
  const latest = latestLists.get(session);
  const earlier = skip > 0 && Bun.deepEquals(latest?.query, query) ? latest?.list : undefined;
  if (earlier && session.environment.resultsInContext().at(-1)?.toolName === "search") return earlier;
  const fresh = await findCandidates(query, context);
  // The files of earlier pages may have been edited so that they no longer match. They keep their places.
  const seen = earlier?.candidates.slice(0, skip) ?? [];
  const names = new Set(seen.map(({ name }) => name));
  const candidates = [...seen, ...fresh.candidates.filter(({ name }) => !names.has(name))];
  const list = { ...fresh, candidates, folders: countByFolder(candidates) };
  latestLists.set(session, { query, list });
  return list;
}

function addFile(file: Searched, ranges: LineRange[], page: RowPage, session: ToolSession): SnapshotRecord[] {
  const { name, editable, hits } = file;
  const snapshot = editable && session.snapshots.observe(editable.realPath, editable.text);
  page.note(snapshot ? headerOf(name, snapshot) : `[${name}]`);
  addRows(file, ranges, page);
  const shown = page.takeShown();
  const last = page.lastNumber ?? 0;
  const left = hits.filter(({ line }) => line > last || !includesLine(ranges, line));
  if (left[0]) page.note(`[${plural(left.length, "more hit")}: search ${name}:${left[0].line}-]`);
  return snapshot ? [markShown(snapshot, shown)] : [];
}

function addRows({ lines, hits, outline, role }: Searched, ranges: LineRange[], page: RowPage): void {
  const columns = new Map(hits.map(({ line, column }) => [line, column]));
  const maxBytes = role === "generated" ? GENERATED_ROW_BYTES : CONTEXT_ROW_BYTES;
  const runs = ranges.map((range) => ({ range, numbers: linesIn(range) }));
  const hasContext = runs.some(({ numbers }) => numbers.some((line) => !columns.has(line)));
  let holder: Definition | undefined;
  for (const { range, numbers } of runs) {
    const firstHit = numbers.find((line) => columns.has(line));
    for (const line of numbers) {
      // A label goes above the context of its first hit.
      const hit = line === range[0] ? firstHit : columns.has(line) ? line : undefined;
      const next = hit ? innermostAt(outline, hit) : undefined;
      if (next && next !== holder && needsLabel(next, range, line === range[0])) page.note(labelOf(next));
      holder = next ?? holder;
      const marker = hasContext && columns.has(line) ? "*" : "";
      const style = { marker, maxBytes, focus: columns.get(line), isListed: !hasContext };
      if (!page.add(line, lines[line - 1] ?? "", style)) return;
    }
  }
}

function linesIn([first, last]: LineRange): number[] {
  return Array.from({ length: last - first + 1 }, (_, offset) => first + offset);
}

/** A definition whose first line is in view speaks for itself, but for its end and for what it is a member of. */
function needsLabel({ name, line, range, parent }: Definition, [first, last]: LineRange, opensRun: boolean): boolean {
  if (name === IMPORTS || line < first) return name !== IMPORTS;
  const isTitle = /\s/.test(name);
  return opensRun && !isTitle && (parent !== undefined || range[1] > last);
}

function labelOf(definition: Definition): string {
  const full = qualifiedName(definition);
  // Titles of tests and sections are long, and say enough alone.
  const name = /\s/.test(full) || full.length > LONGEST_LABEL ? definition.name.slice(0, LONGEST_LABEL) : full;
  return `@ ${name} ${describeRanges([definition.range])}`;
}

/** Of the files from `start` on, names the first with their counts, and the folders of the others. */
function tally({ candidates, folders }: List, start: number): string {
  const end = start + MOST_NAMED;
  const named = candidates.slice(start, end).map(({ name, count }) => (count ? `${name} (${count})` : name));
  const earlier = countByFolder(candidates.slice(0, end));
  const counted = [...folders].flatMap(([folder, total]) => {
    const left = total - (earlier.get(folder) ?? 0);
    return left > 0 ? `${left} in ${folder}` : [];
  });
  return [...named, ...(counted.length > 0 ? [`and ${listed(counted)}`] : [])].join(", ");
}

function countByFolder(files: readonly Candidate[]): Map<string, number> {
  const groups = Map.groupBy(files, ({ name }) => /^[^/]*\/(?:[^/]*\/)?/.exec(name)?.[0] ?? "./");
  return new Map([...groups].map(([folder, { length }]) => [folder, length]));
}

function listed(items: readonly string[]): string {
  const more = items.length > MOST_NAMED ? `, and ${items.length - MOST_NAMED} more` : "";
  return items.slice(0, MOST_NAMED).join(", ") + more;
}

function whyNot(name: string, problem: string): string {
  return /\bbinary\b/.test(problem) ? `${name} (binary)` : problem;
}

function whyNothing(pattern: Pattern, skip: number, total: number): string {
  if (skip > 0 && skip >= total) return `No more matches: skip=${skip} is past all ${plural(total, "file")}.`;
  const encodings = isAscii(pattern) ? "" : " Files are read as Unicode, or else as Windows-1252.";
  return `No matches. Ignored files need gitignore=false, and symlinks their own path.${encodings}`;
}
