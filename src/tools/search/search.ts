import { posix } from "node:path";
import { messageOf, UserError } from "../../platform/errors.ts";
import { plural } from "../../platform/plural.ts";
import type { SearchDetails, SnapshotRecord } from "../details.ts";
import { MAX_EDITABLE_BYTES, openEditable, statusOf } from "../files/editable-file.ts";
import { headerOf, markShown } from "../hashline/snapshots.ts";
import { formatSize } from "../output/truncate.ts";
import type { Haystack, TargetContext } from "../targets/target.ts";
import { includesLine, type LineRange, padRanges } from "../text/line-ranges.ts";
import { CONTEXT_ROW_BYTES, type RowPage } from "../text/row-page.ts";
import { type ToolResult, textResult } from "../tool.ts";
import type { ToolSession } from "../tool-session.ts";
import { findCandidates, MAX_WALKED_FILE_BYTES } from "./candidates.ts";
import { grepRows } from "./grep.ts";
import { matchTexts } from "./match-texts.ts";
import type { Pattern } from "./pattern.ts";
import { searchedPaths } from "./scope.ts";
import type { SearchInput } from "./search-tools.ts";

const FILES_PER_PAGE = 20;
const HITS_PER_FILE = 20;
const HITS_IN_LONE_FILE = 200;
/** With less room than this, the next file waits for the next page. */
const ROOM_FOR_A_FILE = 4_096;

interface Searched {
  name: string;
  /** Sparse for a file that is too large to hold. */
  lines: readonly string[];
  hits: number[];
  /** Set if the file can have a tag. */
  editable?: { realPath: string; text: string };
  problem?: string;
}

export async function search(input: SearchInput, context: TargetContext): Promise<ToolResult<SearchDetails>> {
  const { session, signal } = context;
  const { skip = 0, gitignore } = input;
  const pattern = { source: input.pattern, ignoreCase: input.i || input.ignoreCase || input.case === false };
  const paths = searchedPaths(input, session);
  const { candidates, missing } = await findCandidates({ pattern, paths, gitignore }, context);
  if (missing.length === paths.length) {
    throw new UserError(`${missing.join(", ")} does not exist. Check the path with find.`);
  }
  const searched = await searchEach(candidates.slice(skip, skip + FILES_PER_PAGE), pattern, context);
  signal.throwIfAborted();

  const page = session.newPage();
  const { taken, matched, snapshots } = layOut(
    searched,
    candidates.length === 1 ? HITS_IN_LONE_FILE : HITS_PER_FILE,
    page,
    session,
  );
  const hasMore = skip + taken < candidates.length;
  if (hasMore) {
    page.note(`\n[Files ${skip + 1}-${skip + taken} of ${candidates.length}. Use skip=${skip + taken} for more.]`);
  } else if (matched.length === 0) page.note(whyNothing(skip, candidates.length));
  if (missing.length > 0) page.note(`[Not found: ${missing.join(", ")}]`);
  return textResult(page.text.trimStart(), {
    scopePath: paths.join(", "),
    matchCount: matched.reduce((total, { hits }) => total + hits.length, 0),
    fileCount: matched.length,
    files: matched.map(({ name }) => name),
    fileMatches: Object.fromEntries(matched.map(({ name, hits }) => [name, hits.length])),
    ...(missing.length > 0 && { missingPaths: missing }),
    ...(hasMore && { fileLimitReached: taken }),
    snapshots,
  });
}

function whyNothing(skip: number, total: number): string {
  if (skip > 0 && skip >= total) return `No more matches: skip=${skip} is past all ${plural(total, "file")}.`;
  return `No matches. Ignored files need gitignore=false; files over ${formatSize(MAX_WALKED_FILE_BYTES)} are searched only if named.`;
}

async function searchEach(haystacks: Haystack[], pattern: Pattern, context: TargetContext): Promise<Searched[]> {
  if (haystacks.length === 0) return [];
  const loaded = await Promise.all(haystacks.map((haystack) => load(haystack, pattern, context)));
  const unsearched = loaded.map(({ lines, hits }) => (hits.length > 0 ? [] : lines));
  const found = await matchTexts(unsearched, pattern, { cwd: context.session.environment.cwd, signal: context.signal });
  return loaded.map((file, index) => {
    const ranges = haystacks[index]?.ranges;
    const hits = [...file.hits, ...(found[index] ?? [])].filter((line) => !ranges || includesLine(ranges, line));
    return { ...file, hits };
  });
}

async function load(haystack: Haystack, pattern: Pattern, context: TargetContext): Promise<Searched> {
  const { name } = haystack;
  if (haystack.kind === "text") return { name, lines: haystack.lines, hits: [] };
  try {
    if (statusOf(haystack.path, name).size > MAX_EDITABLE_BYTES) return await searchLarge(haystack, pattern, context);
    const file = await openEditable(haystack.path, name);
    return { name, lines: file.lines, hits: [], editable: file };
  } catch (error) {
    return { name, lines: [], hits: [], problem: messageOf(error) };
  }
}

async function searchLarge(
  { name, path, ranges }: Haystack & { kind: "path" },
  pattern: Pattern,
  context: TargetContext,
): Promise<Searched> {
  const { contextBefore, contextAfter } = context.session.environment.settings.search;
  const accepts = (_file: string, number: number): boolean => !ranges || includesLine(ranges, number);
  const rows = await grepRows(
    { path, pattern, context: Math.max(contextBefore, contextAfter), limit: HITS_IN_LONE_FILE + 1, accepts },
    context,
  );
  const lines: string[] = [];
  for (const { number, text } of rows) lines[number - 1] = text;
  return { name, lines, hits: rows.filter(({ isHit }) => isHit).map(({ number }) => number) };
}

interface Layout {
  /** How many of the files this page has dealt with. */
  taken: number;
  matched: Searched[];
  snapshots: SnapshotRecord[];
}

function layOut(files: Searched[], hitLimit: number, page: RowPage, session: ToolSession): Layout {
  const layout: Layout = { taken: 0, matched: [], snapshots: [] };
  let directory = ".";
  for (const file of files) {
    if (page.room < ROOM_FOR_A_FILE || page.isFull) break;
    layout.taken++;
    const { name, hits, editable, problem } = file;
    if (problem) page.note(`[Not searched: ${problem}]`);
    if (hits.length === 0) continue;
    const own = editable ? posix.dirname(name) : directory;
    const snapshot = editable && session.snapshots.observe(editable.realPath, editable.text);
    page.note(`\n${own === directory ? "" : `# ${own}/\n`}${snapshot ? headerOf(name, snapshot) : `[${name}]`}`);
    directory = own;
    addHits(file, hitLimit, page, session);
    layout.matched.push(file);
    const shown = page.takeShown();
    if (snapshot) layout.snapshots.push(markShown(snapshot, shown));
  }
  return layout;
}

function addHits({ name, lines, hits }: Searched, hitLimit: number, page: RowPage, session: ToolSession): void {
  const { contextBefore, contextAfter } = session.environment.settings.search;
  const ranges = padRanges(
    hits.slice(0, hitLimit).map((hit): LineRange => [hit, hit]),
    contextBefore,
    contextAfter,
    lines.length,
  );
  const isHit = new Set(hits);
  page.addRanges(lines, ranges, (number) => ({ marker: isHit.has(number) ? "*" : " ", maxBytes: CONTEXT_ROW_BYTES }));
  const next = hits.find((hit) => hit > (page.lastNumber ?? 0));
  if (next) page.note(`[More matches in this file: search ${name}:${next}-]`);
}
