// pi's grep: plain rows straight from ripgrep, with no tags.

import { basename, dirname, join } from "node:path";
import { UserError } from "../../platform/errors.ts";
import type { GrepDetails } from "../details.ts";
import { statusOf } from "../files/editable-file.ts";
import { truncateHead } from "../output/truncate.ts";
import type { TargetContext } from "../targets/target.ts";
import { CLIPPED, CONTEXT_ROW_BYTES } from "../text/row-page.ts";
import { type ToolResult, textResult } from "../tool.ts";
import { relativeName } from "./list-files.ts";
import type { Hit } from "./match-texts.ts";
import { type Pattern, patternArguments } from "./pattern.ts";
import { ripgrep } from "./ripgrep.ts";
import { anyDepthScope, sortedByDirectory } from "./scope.ts";
import type { GrepInput } from "./search-input.ts";
import { walkArguments } from "./walk.ts";

const DEFAULT_LIMIT = 100;
/** Enough to reach a match in a minified bundle. */
const COLUMNS_READ = 4 * 1024 ** 2;
const ROW = /^([^\0]+)\0(\d+)(?::(\d+):|-)(.*?)\r?$/s;
const BINARY_ROW = /^([^\0]+): binary file matches \(/;
const MAX_BINARY_NAMED = 10;

interface GrepRow extends Hit {
  file: string;
  isHit: boolean;
  text: string;
}

interface GrepQuery {
  path: string;
  pattern: Pattern;
  context: number;
  limit: number;
  accepts(file: string, number: number): boolean;
  /** Gets the files that match, but whose lines cannot all be shown. */
  binary?: string[];
}

export async function grep(input: GrepInput, context: TargetContext): Promise<ToolResult<GrepDetails>> {
  const path = context.session.resolve(input.path ?? ".");
  const limit = input.limit || DEFAULT_LIMIT;
  const pattern = { source: input.pattern, ignoreCase: input.ignoreCase, literal: input.literal };
  const accepts = anyDepthScope(path, input.glob || "*").matches;
  const binary: string[] = [];
  const rows = await grepRows({ path, pattern, context: input.context ?? 0, limit, accepts, binary }, context);
  const notes = binary.slice(0, MAX_BINARY_NAMED).map((file) => `[${file} is binary, and matches.]`);
  if (rows.length === 0) return textResult(notes.join("\n") || "No matches.", {});

  const rowPage = context.session.newPage();
  const clipped = sortedByDirectory(
    Map.groupBy(rows, ({ file }) => file),
    ([file]) => file,
  )
    .flatMap(([, own]) => own)
    .map((row) => ({ ...row, text: rowPage.clip(row.text, CONTEXT_ROW_BYTES, row.column) }));
  const page = truncateHead(clipped.map(printRow).join("\n"));
  const isCut = page.truncated || rows.filter(({ isHit }) => isHit).length >= limit;
  if (isCut) notes.push("[There may be more. Raise limit, or narrow the search.]");
  return textResult([page.content, ...notes].join("\n"), {
    ...(isCut && { matchLimitReached: limit }),
    ...(clipped.some(({ text }) => text.endsWith(CLIPPED)) && { linesTruncated: true }),
  });
}

function printRow({ file, line, isHit, text }: GrepRow): string {
  return isHit ? `${file}:${line}: ${text}` : `${file}-${line}- ${text}`;
}

/** The first `limit` hits in a file or below a directory, with their context. */
export async function grepRows(query: GrepQuery, { session, signal }: TargetContext): Promise<GrepRow[]> {
  const { path, pattern, context, limit, accepts, binary } = query;
  const status = statusOf(path, session.nameOf(path));
  if (!status.isDirectory() && !status.isFile()) {
    throw new UserError(`${session.nameOf(path)} is not a file or a directory.`);
  }
  const [cwd, operand] = status.isDirectory() ? [path, "."] : [dirname(path), `./${basename(path)}`];
  const format = ["--null", "--with-filename", "--column", `--max-columns=${COLUMNS_READ}`, "--max-columns-preview"];
  const scope = ["--binary", `--context=${context}`, ...walkArguments(cwd, {})];
  const args = [...format, ...scope, ...patternArguments(pattern), operand];

  const isWanted = (file: string, line: number): boolean =>
    accepts(file, line) && !session.environment.isHidden(join(cwd, file));
  const rows: GrepRow[] = [];
  let hits = 0;
  let lastHit: GrepRow | undefined;
  for await (const batch of ripgrep(args, { cwd, separator: "\n", signal })) {
    for (const record of batch) {
      const [, printed = "", digits, column, text = ""] = ROW.exec(record) ?? BINARY_ROW.exec(record) ?? [];
      const file = relativeName(printed);
      if (file && !digits && isWanted(file, 1)) binary?.push(file);
      if (!digits) continue;
      const row = { file, line: Number(digits), column: Number(column ?? 0), isHit: !!column, text };
      const followsLastHit = row.file === lastHit?.file && row.line <= lastHit.line + context;
      if (hits >= limit && (row.isHit || !followsLastHit)) return rows;
      if (!isWanted(file, row.line)) continue;
      rows.push(row);
      if (!row.isHit) continue;
      hits++;
      lastHit = row;
    }
  }
  signal.throwIfAborted();
  return rows;
}
