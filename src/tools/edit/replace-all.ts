// `replace all`: one pattern, in any number of files, as they are now.

import { statSync } from "node:fs";
import { join } from "node:path";
import { tryOr, UserError } from "../../platform/errors.ts";
import { type EditableFile, MAX_EDITABLE_BYTES, openEditable, readWholeFile } from "../files/editable-file.ts";
import { refusal } from "../files/file-errors.ts";
import { realPathOf } from "../files/file-path.ts";
import type { Substitution } from "../hashline/substitution.ts";
import { listFiles } from "../search/list-files.ts";
import { globScope, globScopeOf } from "../search/scope.ts";
import type { TargetContext } from "../targets/target.ts";
import { findOverlap, inApplyOrder } from "../text/splice.ts";
import type { FileEdit } from "./apply-edits.ts";
import { changeOfMatches, type Match } from "./text-replacements.ts";

const MAX_CHANGED_FILES = 2_000;
const MAX_SKIPPED_NAMED = 10;

/** `planned`, and the substitutions too. Lines that a hunk replaces get its rows as they were written. */
export async function withSubstitutions(
  planned: readonly FileEdit[],
  substitutions: readonly Substitution[],
  context: TargetContext,
): Promise<FileEdit[]> {
  const found = new Map<string, { file: EditableFile; matches: Match[] }>();
  const skipped = new Set<string>();
  const warnings = (): string[] =>
    [...skipped].slice(0, MAX_SKIPPED_NAMED).map((what) => `Warning: not replaced in ${what}.`);
  for (const substitution of substitutions) {
    const fail = (problem: string): UserError => refusal(`\`${substitution.label}\` ${problem}.`);
    let count = 0;
    for await (const file of filesOf(substitution, context, skipped)) {
      const all = matchesIn(file, substitution);
      if (all.length === 0) continue;
      const isHidden = context.session.environment.secrets.hiddenIn(file);
      const matches = all.filter((match) => !isHidden(match));
      if (matches.length < all.length) skipped.add(`a secret of ${file.name}`);
      count += matches.length;
      if (matches.length === 0) continue;
      found.set(file.realPath, { file, matches: [...(found.get(file.realPath)?.matches ?? []), ...matches] });
      if (found.size > MAX_CHANGED_FILES) throw fail(`matches in over ${MAX_CHANGED_FILES} files. Name fewer`);
    }
    if (count === 0)
      throw fail(["matches nothing.", ...warnings(), "Check the pattern and the paths with search"].join(" "));
  }

  const edits = new Map(planned.map((edit) => [edit.file.realPath, edit]));
  for (const { file, matches } of found.values()) {
    const { splices, endsWithNewline } = changeOfMatches(file, matches, file.name);
    const own = edits.get(file.realPath) ?? { file, splices: [] };
    const computed = splices
      .filter((splice) => !own.splices.some((hunk) => findOverlap(inApplyOrder([hunk, splice]))))
      .map((splice) => ({ ...splice, isComputed: true }));
    if (computed.length === 0) continue;
    edits.set(file.realPath, { ...own, splices: inApplyOrder([...own.splices, ...computed]), endsWithNewline });
  }
  const [first, ...rest] = edits.values();
  if (!first) throw new UserError("No change: the replacement is the same as the text that it matches.");
  return [{ ...first, notes: [...warnings(), ...(first.notes ?? [])] }, ...rest];
}

/** Folders and globs give the files that search would look in. Those that cannot be edited, but may match, are `skipped`. */
async function* filesOf(
  substitution: Substitution,
  { session, signal }: TargetContext,
  skipped: Set<string>,
): AsyncGenerator<EditableFile> {
  const { isHidden } = session.environment;
  const seen = new Set<string>();
  const isNew = (path: string): boolean => seen.size < seen.add(realPathOf(path)).size;
  for (const written of substitution.paths) {
    const path = session.resolve(written);
    const isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory();
    const scope = isFolder ? globScope(path, "**") : globScopeOf(written, session);
    if (!scope) {
      if (isNew(path)) yield await openEditable(path, session.nameOf(path));
      continue;
    }
    const routes = (await Array.fromAsync(listFiles(scope.root, { ...scope.walk, signal, isHidden }))).flat();
    const paths = routes.filter(scope.matches).map((route) => join(scope.root, route));
    for (const each of paths.sort().filter(isNew)) {
      signal.throwIfAborted();
      const name = session.nameOf(each);
      const file = await openEditable(each, name).catch(() => undefined);
      const rawText = (): string => readWholeFile(each, name, MAX_EDITABLE_BYTES).toString();
      if (file) yield file;
      else if (tryOr(() => matchesIn({ text: rawText() }, substitution).length > 0, true)) {
        skipped.add(`${name}, which is binary, too large or unreadable`);
      }
    }
  }
}

function matchesIn(file: { text: string }, { pattern, rows, label }: Substitution): Match[] {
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
