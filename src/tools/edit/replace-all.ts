// `replace all`: one pattern, in any number of files, as they are now.

import { statSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../platform/errors.ts";
import { type EditableFile, openEditable } from "../files/editable-file.ts";
import { realPathOf } from "../files/file-path.ts";
import { findOverlap } from "../hashline/resolve.ts";
import type { Substitution } from "../hashline/substitution.ts";
import { listFiles } from "../search/list-files.ts";
import { globScope, globScopeOf } from "../search/scope.ts";
import type { TargetContext } from "../targets/target.ts";
import { inApplyOrder } from "../text/splice.ts";
import type { FileEdit } from "./apply-edits.ts";
import { changeOfMatches, type Match } from "./text-replacements.ts";

const MAX_CHANGED_FILES = 2_000;

/** `planned`, and the substitutions too. Lines that a hunk replaces get its rows as they were written. */
export async function withSubstitutions(
  planned: readonly FileEdit[],
  substitutions: readonly Substitution[],
  context: TargetContext,
): Promise<FileEdit[]> {
  const found = new Map<string, { file: EditableFile; matches: Match[] }>();
  for (const substitution of substitutions) {
    let count = 0;
    for await (const file of filesOf(substitution.paths, context)) {
      const matches = matchesIn(file, substitution);
      count += matches.length;
      if (matches.length === 0) continue;
      found.set(file.realPath, { file, matches: [...(found.get(file.realPath)?.matches ?? []), ...matches] });
      if (found.size > MAX_CHANGED_FILES) fail(substitution, `matches in over ${MAX_CHANGED_FILES} files. Name fewer`);
    }
    if (count === 0) fail(substitution, "matches nothing. Check the pattern and the paths with search");
  }

  const edits = new Map(planned.map((edit) => [edit.file.realPath, edit]));
  for (const { file, matches } of found.values()) {
    const { splices, endsWithNewline } = changeOfMatches(file, matches, file.name);
    const own = edits.get(file.realPath) ?? { file, splices: [], notes: [] };
    const computed = splices
      .filter((splice) => !own.splices.some((hunk) => findOverlap(inApplyOrder([hunk, splice]))))
      .map((splice) => ({ ...splice, isComputed: true }));
    if (computed.length === 0) continue;
    edits.set(file.realPath, { ...own, splices: inApplyOrder([...own.splices, ...computed]), endsWithNewline });
  }
  if (edits.size === 0) throw new UserError("No change: the replacement is the same as the text that it matches.");
  return [...edits.values()];
}

function fail({ label }: Substitution, problem: string): never {
  throw new UserError(`Nothing was changed. \`${label}\` ${problem}.`);
}

/** Folders and globs give the files that search would look in. */
async function* filesOf(paths: readonly string[], { session, signal }: TargetContext): AsyncGenerator<EditableFile> {
  const { isHidden } = session.environment;
  const seen = new Set<string>();
  const isNew = (path: string): boolean => seen.size < seen.add(realPathOf(path)).size;
  for (const written of paths) {
    const path = session.resolve(written);
    const isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory();
    const scope = isFolder ? globScope(path, "**") : globScopeOf(written, session);
    if (!scope) {
      if (isNew(path)) yield await openEditable(path, session.nameOf(path));
      continue;
    }
    const routes = (await Array.fromAsync(listFiles(scope.root, { ...scope.walk, signal, isHidden }))).flat();
    for (const each of routes
      .filter(scope.matches)
      .sort()
      .map((route) => join(scope.root, route))
      .filter(isNew)) {
      signal.throwIfAborted();
      // Binary and oversized files are passed over, as they are in a search.
      const file = await openEditable(each, session.nameOf(each)).catch(() => undefined);
      if (file) yield file;
    }
  }
}

function matchesIn(file: EditableFile, { pattern, rows, label }: Substitution): Match[] {
  const isLiteral = typeof pattern === "string";
  const template = rows.join("\n");
  const regex = isLiteral ? new RegExp(RegExp.escape(pattern), "g") : pattern;
  // `^` and `$` also match after the last newline, where there is no line.
  const found = [...file.text.matchAll(regex)].filter(
    ({ index }) => index < file.text.length || !/^$|\n$/.test(file.text),
  );
  return found.map((match) => ({
    from: match.index,
    to: match.index + match[0].length,
    newText: isLiteral ? template : expand(template, match),
    label: `\`${label}\``,
  }));
}

/** `$1`, `$<name>`, `$&` and `$$` as JavaScript has them, and sed's `\1`. A group that the pattern lacks stays text. */
function expand(template: string, match: RegExpExecArray): string {
  return template.replace(/\$[$&]|\$<(\w+)>|[$\\]([1-9])/g, (sign, name?: string, digit?: string) => {
    if (name) return match.groups && name in match.groups ? (match.groups[name] ?? "") : sign;
    if (digit) return Number(digit) < match.length ? (match[Number(digit)] ?? "") : sign;
    return sign === "$&" ? match[0] : "$";
  });
}
