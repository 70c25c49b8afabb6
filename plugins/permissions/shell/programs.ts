// What is known of common programs: which only read, and which files they work on.

import { existsSync } from "node:fs";
import { basename } from "node:path";
import { tryOr } from "atomic-agent/internal";
import { resolvePath } from "atomic-agent/plugin";
import { type Effect, UNKNOWN } from "../rules.ts";

const ONLY_READ = new Set(
  `basename cat cd cmp comm cut df diff dirname du echo egrep false fgrep grep head id jq ls md5sum nl od pwd readlink
  realpath rev seq sha256sum sleep stat tac tail tr true uname wc which whoami`.split(/\s+/),
);

/** Programs that only read, unless an argument matches. */
const UNLESS_GIVEN = new Map([
  ["find", /^-(exec|ok|delete|fprint|fls)/],
  ["rg", /^--(pre|hostname-bin)/],
  ["sort", /^(-\w*o|--o|--co)/],
  ["tree", /^-\w*[oR]/],
  ["file", /^(-\w*C|--co)/],
  ["printf", /^-v/],
  ["test", /^-[vR]/],
  ["date", /^(?!\+|-u$)/],
  ["uniq", /^[^-]|^--?$/],
  ["sed", /^(-(?!n$))/],
  ["git", /^(--(ou|op|ext)|-\w*O)/],
]);

/** And the only forms in which these do. */
const ONLY_AS = new Map([
  ["sed", /^-n (\d+|\$)(,(\d+|\$))?p( |$)/],
  [
    "git",
    /^(--no-pager )?((status|log|show|diff|blame|grep|ls-files|ls-tree|rev-parse|rev-list|describe|shortlog|cat-file|merge-base|(stash|worktree) list|config --(get|list))( |$)|(branch|tag|remote)( (-[arvl]+|--list|--all|--show-current))*$)/,
  ],
]);

export function onlyReads([program = "", ...args]: readonly string[]): boolean {
  const forbidden = UNLESS_GIVEN.get(program);
  if (!forbidden) return ONLY_READ.has(program);
  // A variable, or a wildcard at the start of a word, could turn into any option.
  const isRisky = (arg: string): boolean => forbidden.test(arg) || /^(-.*)?\0|\0\$/s.test(arg);
  return (
    !args.some(isRisky) && (ONLY_AS.get(program)?.test(args.map((arg) => arg.replace(/\s/g, "_")).join(" ")) ?? true)
  );
}

/** The command as a rule would spell it: `/usr/bin/git -C app push` is `git push`. */
export function plainSpelling([program = "", ...args]: readonly string[]): string[] {
  const name = basename(program);
  while (name === "git" && args[0]?.startsWith("-")) {
    args.splice(0, /^(-[cC]|--(git-dir|work-tree|namespace))$/.test(args[0]) ? 2 : 1);
  }
  return [name, ...args];
}

/** The files that a command names. A program may always open others. */
export function filesUsed([program = "", ...args]: readonly string[], folder: string): Effect[] {
  if (/^(echo|printf)$/.test(program)) return [];
  const line = [program, ...args].join(" ");
  const paths = args
    // `--file=x` and `HEAD:x` name x too.
    .flatMap((arg) => [...(arg.startsWith("-") ? [] : [arg]), ...(/^[^=:\s]*[=:](.+)/.exec(arg)?.slice(1) ?? [])])
    .flatMap((word) => expand(word, folder));
  if (
    /^(rm|rmdir|mv|tee|touch|mkdir|truncate|chmod|chown|shred|unlink) |^(sed|perl) (.* )?-(\w*i|-in-place)/.test(line)
  ) {
    return paths.map((path) => ({ kind: "edit", path, isRecursive: /^(rm|mv)$/.test(program) }));
  }
  const found = paths.filter((path) => existsSync(path));
  const searches = /^(rg|ag|ack|git grep) |^[ef]?grep (.* )?-(\w*[rR]|-recursive)/.test(line);
  // The pattern of a search may happen to be the name of a file.
  const namesPlace = found.some((path) => path !== paths[0]);
  const isRecursive = searches || /^(cp|tar|zip|rsync|diff)$/.test(program);
  const read = searches && !namesPlace ? [folder] : found;
  const written = /^(cp|ln|install|rsync|dd)$/.test(program) ? paths.slice(-1) : [];
  return [
    ...read.map((path): Effect => ({ kind: "read", path, isRecursive })),
    ...written.map((path): Effect => ({ kind: "edit", path })),
  ];
}

export function expand(word: string, folder: string): string[] {
  if (word === "" || word.includes(`${UNKNOWN}$`)) return [];
  const path = resolvePath(word.replaceAll(UNKNOWN, ""), folder);
  if (!word.includes(UNKNOWN)) return [path];
  // To bash, `**` is `*`. In a folder that is missing or closed, it names nothing.
  const glob = new Bun.Glob(path.replace(/\*+/g, "*"));
  return [path, ...tryOr(() => [...glob.scanSync({ onlyFiles: false, followSymlinks: true })], [])];
}
