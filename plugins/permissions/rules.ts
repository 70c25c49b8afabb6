// Claude Code's rules, such as `Bash(git push:*)` and `Read(./private/**)`, and what each one matches.

import { existsSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { matchesTool, toolMeant } from "atomic-agent/internal";
import { canonicalPath, isInside, resolvePath } from "atomic-agent/plugin";

export const RULE_SYNTAX = /^\s*([\w*:.-]+)(?:\((.+)\))?\s*$/s;
/** In a command's words, this marks what is known only when the command runs. */
export const UNKNOWN = "\0";

/** One thing that a call does. Paths are absolute. */
export type Effect =
  | { kind: "tool"; name: string; agents?: readonly unknown[] }
  | { kind: "command"; text: string }
  | { kind: "host"; host: string }
  /** If it is recursive, it also reaches all that is below the path. */
  | { kind: "read" | "edit"; path: string; isRecursive?: boolean };

/** A folder or file, and what must match below it. */
export interface PathPattern {
  root: string;
  glob: string;
}

export interface Rule {
  text: string;
  matches(effect: Effect): boolean;
  /** For a Bash rule: the text before its first wildcard. */
  head?: string;
  files?: PathPattern & { access: "read" | "edit" };
}

const GLOB_SIGN = /[*?[{]/;
const foldCase = (path: string): string => (process.platform === "linux" ? path : path.toLowerCase());

/** Paths in the rule start at `project`. What is unclear is read narrowly if the rule allows, and else widely. */
export function parseRule(text: string, project: string, allows: boolean): Rule {
  const [, tool = "", given] = RULE_SYNTAX.exec(text) ?? [];
  const specifier = given?.trim().replace(/^\*$/, "") || undefined;
  const access = /^((multi|notebook)?edit|write)$/i.test(tool) ? "edit" : "read";
  if (access === "edit" || /^read$/i.test(tool) || (specifier && /^(grep|glob)$/i.test(tool))) {
    const files = { ...pathPattern(specifier ?? (allows ? "./" : "//"), project), access } as const;
    const covers = pathMatcher(files);
    // An edit shows what the file holds, so what may not be read may not be edited.
    const kinds = access === "read" && !allows ? ["read", "edit"] : [access];
    return { text, files, matches: (effect) => "path" in effect && kinds.includes(effect.kind) && covers(effect.path) };
  }
  if (specifier && /^bash$/i.test(tool)) {
    const pattern = specifier.replace(/:\*$/, " *").replace(/\s+/g, " ");
    const matchesText = wildcardMatcher(pattern.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
    return { text, head: pattern.split("*")[0], matches: (effect) => "text" in effect && matchesText(effect.text) };
  }
  if (specifier?.startsWith("domain:") && /^webfetch$/i.test(tool)) {
    const matchesHost = wildcardMatcher(specifier.slice("domain:".length).trim().toLowerCase());
    return { text, matches: (effect) => "host" in effect && matchesHost(effect.host.replace(/\.$/, "")) };
  }
  const names = /^grep$/i.test(tool) ? [tool, "search"] : [tool];
  const matches = (effect: Effect): boolean => {
    if (effect.kind === "host") return !allows && /^webfetch$/i.test(tool);
    if (effect.kind !== "tool") return false;
    const isNamed = names.some((name) => matchesTool(name, effect.name) || toolMeant(name, [effect.name]));
    return isNamed && (!specifier || (effect.agents?.includes(specifier) ?? !allows));
  };
  return { text, matches };
}

/** The same rule, with a path that means from anywhere what it meant in `folder`. */
export function anchoredAt(folder: string, text: string): string {
  const { files } = parseRule(text, folder, false);
  return files ? `${files.access === "edit" ? "Edit" : "Read"}(/${join(files.root, files.glob)})` : text;
}

/** `*` is any text. A last ` *` also matches nothing, so `ls *` takes `ls` and `ls -l`, but not `lsof`. */
function wildcardMatcher(pattern: string): (text: string) => boolean {
  const source = pattern.replace(/ \*$/, "").split("*").map(RegExp.escape).join(".*");
  const regex = new RegExp(`^${source}${pattern.endsWith(" *") ? "( .*)?" : ""}$`, "s");
  return (text) => regex.test(text);
}

/** As in .gitignore, a name with no slash is found at any depth. `//` starts at the top of the disk, `~/` at home. */
function pathPattern(written: string, project: string): PathPattern {
  const isAnchored = /^[.~]{1,2}\/|\/./.test(written);
  const path = isAnchored ? written.replace(/^\//, "") : `**/${written}`;
  let root = resolvePath(path.replace(/\/\*\*$/, "/"), project);
  const below: string[] = [];
  // A folder that exists is taken literally, as `app/[id]` is.
  for (; GLOB_SIGN.test(root) && !existsSync(root); root = dirname(root)) below.unshift(relative(dirname(root), root));
  return { root, glob: below.join("/") };
}

function pathMatcher({ root, glob }: PathPattern): (path: string) => boolean {
  const roots = [...new Set([root, canonicalPath(root)].map(foldCase))];
  const globs = [glob, `${glob}/**`].map((each) => new Bun.Glob(foldCase(each)));
  return (given) =>
    roots.some((each) => {
      const path = foldCase(given);
      if (!isInside(each, path)) return false;
      return !glob || globs.some((below) => below.match(relative(each, path).replaceAll(sep, "/")));
    });
}

/** The paths on disk that a pattern names, of those inside `folder`. */
export function* pathsIn(folder: string, { root, glob }: PathPattern): Generator<string> {
  if (!existsSync(root)) return;
  const cwd = isInside(folder, root) ? root : glob.startsWith("**/") && isInside(root, folder) ? folder : undefined;
  if (!glob && cwd) yield root;
  if (!glob || !cwd) return;
  for (const route of new Bun.Glob(glob).scanSync({ cwd, dot: true, onlyFiles: false })) yield join(cwd, route);
}

/** Whether a command could turn out to match, once its variables and substitutions have values. */
export function mayMatch({ head }: Rule, effect: Effect): boolean {
  if (head === undefined || effect.kind !== "command" || !effect.text.includes(UNKNOWN)) return false;
  const known = effect.text.slice(0, effect.text.indexOf(UNKNOWN));
  return head.startsWith(known);
}
