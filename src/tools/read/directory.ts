import { lstatSync, readdirSync, type Stats } from "node:fs";
import { join } from "node:path";
import { statusOf } from "../../platform/paths.ts";
import type { LsDetails, ReadDetails } from "../details.ts";
import { fileError } from "../files/file-errors.ts";
import { formatSize, truncateHead } from "../output/truncate.ts";
import { PRUNED_DIRECTORIES } from "../search/walk.ts";
import type { Selector } from "../targets/selector.ts";
import { type ToolResult, textResult } from "../tool.ts";
import type { ToolSession } from "../tool-session.ts";
import { LinePager } from "./line-pager.ts";

const ENTRIES_PER_SUBDIRECTORY = 12;
const DEFAULT_LS_LIMIT = 500;
const AGE_UNITS: [unit: string, ms: number][] = [
  ["y", 31_536_000_000],
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["m", 60_000],
];

interface Entry {
  name: string;
  status: Stats;
}

/** Two levels of a directory, newest first. */
export function readDirectory(path: string, selector: Selector, session: ToolSession): ToolResult<ReadDetails> {
  const name = session.nameOf(path);
  const lines = newestFirst(path, namesIn(path, session)).flatMap((entry) => [
    describe(entry),
    ...(entry.status.isDirectory() ? childRows(join(path, entry.name), session).map((row) => `  ${row}`) : []),
  ]);
  const page = session.newPage();
  page.note(`${name.replace(/\/$/, "")}/`);
  const truncation = new LinePager(page, name, selector, { bare: true }).show(lines);
  return textResult(page.text, {
    meta: { source: "directory", sourcePath: path },
    isDirectory: true,
    ...(truncation && { truncation }),
  });
}

export function ls(path: string, limit: number | undefined, session: ToolSession): ToolResult<LsDetails> {
  const names = namesIn(path, session).sort(new Intl.Collator("en").compare);
  const rows = names
    .slice(0, limit || DEFAULT_LS_LIMIT)
    .map((name) => (statusOf(join(path, name))?.isDirectory() ? `${name}/` : name));
  const { content, outputLines } = truncateHead(rows.join("\n"));
  if (outputLines >= names.length) return textResult(content || "[It is empty.]", {});
  const notice = `[Showing ${outputLines} of ${names.length} entries. Raise limit, or use find with a glob.]`;
  return textResult(`${content}\n${notice}`, { entryLimitReached: outputLines });
}

function namesIn(directory: string, session: ToolSession): string[] {
  try {
    return readdirSync(directory).filter((name) => !session.environment.isHidden(join(directory, name)));
  } catch (error) {
    throw fileError("read", session.nameOf(directory), error);
  }
}

function childRows(directory: string, session: ToolSession): string[] {
  try {
    const entries = newestFirst(directory, namesIn(directory, session));
    const more = entries.length - ENTRIES_PER_SUBDIRECTORY;
    return [...entries.slice(0, ENTRIES_PER_SUBDIRECTORY).map(describe), ...(more > 0 ? [`… ${more} more`] : [])];
  } catch {
    return ["(cannot be read)"];
  }
}

function newestFirst(directory: string, names: string[]): Entry[] {
  return names
    .filter((name) => !PRUNED_DIRECTORIES.includes(name))
    .sort()
    .flatMap((name) => {
      // A broken link is described by the link itself.
      const status = statusOf(join(directory, name)) ?? lstatSync(join(directory, name), { throwIfNoEntry: false });
      return status ? [{ name, status }] : [];
    })
    .sort((a, b) => b.status.mtimeMs - a.status.mtimeMs);
}

function describe({ name, status }: Entry): string {
  const elapsed = Date.now() - status.mtimeMs;
  const [unit, ms] = AGE_UNITS.find(([, length]) => elapsed >= length) ?? [];
  const age = ms ? `${Math.floor(elapsed / ms)}${unit} ago` : "just now";
  return status.isDirectory() ? `${name}/  ${age}` : `${name}  ${formatSize(status.size)}  ${age}`;
}
