// The second step of a search: the text and the hits of each file on one page.

import { messageOf } from "../../platform/errors.ts";
import { MAX_EDITABLE_BYTES, openEditable, statusOf } from "../files/editable-file.ts";
import { type Definition, outlineOf } from "../syntax/outline.ts";
import type { TargetContext } from "../targets/target.ts";
import { includesLine } from "../text/line-ranges.ts";
import type { Candidate } from "./candidates.ts";
import type { FileRole } from "./file-role.ts";
import { grepRows } from "./grep.ts";
import { type Hit, matchTexts } from "./match-texts.ts";
import type { Pattern } from "./pattern.ts";

/** More than a page can show. */
const MOST_HITS_IN_LARGE_FILE = 1_000;

export interface Searched {
  name: string;
  role: FileRole;
  /** Sparse for a file that is too large to hold. */
  lines: readonly string[];
  hits: Hit[];
  outline: readonly Definition[];
  /** Set if the file can have a tag. */
  editable?: { realPath: string; text: string };
  problem?: string;
}

interface Search {
  pattern: Pattern;
  /** The most lines of context that may be shown on one side of a hit. */
  reach: number;
}

export async function findHits(candidates: Candidate[], search: Search, context: TargetContext): Promise<Searched[]> {
  if (candidates.length === 0) return [];
  const loaded = await Promise.all(candidates.map((candidate) => load(candidate, search, context)));
  const unsearched = loaded.map(({ lines, hits }) => (hits.length > 0 ? [] : lines));
  const run = { cwd: context.session.environment.cwd, signal: context.signal };
  const found = await matchTexts(unsearched, search.pattern, run);
  return Array.fromAsync(loaded, async (file, index) => {
    const ranges = candidates[index]?.ranges;
    const hits = [...file.hits, ...(found[index] ?? [])].filter(({ line }) => !ranges || includesLine(ranges, line));
    const isLabelled = hits.length > 0 && file.hits.length === 0 && file.role !== "generated";
    return { ...file, hits, outline: isLabelled ? await outlineOf(file.name, file.lines) : [] };
  });
}

async function load(candidate: Candidate, { pattern, reach }: Search, context: TargetContext): Promise<Searched> {
  const { name, ranges, role = "source" } = candidate;
  const empty: Searched = { name, role, lines: [], hits: [], outline: [] };
  if (candidate.kind === "text") return { ...empty, lines: candidate.lines };
  const { path } = candidate;
  try {
    if (statusOf(path, name).size <= MAX_EDITABLE_BYTES) {
      const file = await openEditable(path, name);
      return { ...empty, lines: file.lines, editable: file };
    }
    const accepts = (_file: string, number: number): boolean => !ranges || includesLine(ranges, number);
    const rows = await grepRows({ path, pattern, context: reach, limit: MOST_HITS_IN_LARGE_FILE, accepts }, context);
    const lines: string[] = [];
    for (const { line, text } of rows) lines[line - 1] = text;
    const hits = rows.filter(({ isHit }) => isHit);
    return hits.length > 0 || !candidate.count ? { ...empty, lines, hits } : { ...empty, problem: "it is binary" };
  } catch (error) {
    return { ...empty, problem: messageOf(error) };
  }
}
