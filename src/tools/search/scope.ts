// The `paths` of find and search: files, directories and globs, sometimes several to a string.

import { exists, foldLookalikes } from "../files/file-path.ts";
import { parseAddress } from "../targets/address.ts";
import type { ToolSession } from "../tool-session.ts";
import { PRUNED_DIRECTORIES, type WalkOptions } from "./walk.ts";

export interface GlobScope {
  root: string;
  walk: WalkOptions;
  /** Takes a path relative to `root`. */
  matches(route: string): boolean;
}

const GLOB_SIGN = /[*?[{]/;
const SEPARATOR_OUTSIDE_BRACES = /[,;](?![^{]*\})/;

/** One path for each that the model meant. A name that exists is never split. */
export function splitPaths(written: readonly string[], session: ToolSession): string[] {
  const isThere = (path: string): boolean => {
    const address = parseAddress(path, session.environment.cwd);
    return !("path" in address) || exists(address.path);
  };
  const isReal = (path: string): boolean => {
    const scope = globScopeOf(path, session);
    return scope ? exists(scope.root) : isThere(path);
  };
  const paths = written.flatMap((path) => {
    if (isThere(path) && !/[,;] \S+:/.test(path)) return [path];
    const listed = path
      .split(SEPARATOR_OUTSIDE_BRACES)
      .map((part) => part.trim())
      .filter(Boolean);
    if (listed.length > 1 && listed.some(isReal)) return listed;
    const words = path.trim().split(/\s+/);
    return words.every(isReal) ? words : [path];
  });
  return paths.length > 0 ? [...new Set(paths)] : ["."];
}

/** A search takes grep's `path` and `glob` as well as its own `paths`. */
export function searchedPaths(
  { paths = [], path = "", glob }: { paths?: string[]; path?: string; glob?: string },
  session: ToolSession,
): string[] {
  const places = splitPaths([...paths, path].filter(Boolean), session);
  const isFolder = (place: string): boolean => exists(`${session.resolve(place)}/.`);
  return places.map((place) => (glob && isFolder(place) ? `${place}/**/${glob}` : place));
}

/** Undefined unless `written` is a glob. Folders that exist are taken literally, as in `app/[id]/*.ts`. */
export function globScopeOf(written: string, session: ToolSession): GlobScope | undefined {
  if (!GLOB_SIGN.test(written) || /^\w\w+:\/\//.test(written) || exists(session.resolve(written))) return undefined;
  const bare = written.trim().replace(/^(["'])(.*)\1$/, "$2");
  const segments = bare.split(process.platform === "win32" ? /[\\/]/ : "/");
  const pathTo = (length: number): string =>
    session.resolve(length === 0 ? "." : `${segments.slice(0, length).join("/")}/`);
  const literal = segments.findIndex((segment, index) => GLOB_SIGN.test(segment) && !exists(pathTo(index + 1)));
  if (literal < 0) return undefined;
  const pattern = segments.slice(literal).join("/");
  return globScope(pathTo(literal), segments.length === 1 ? `**/${pattern}` : pattern);
}

export function globScope(root: string, pattern: string): GlobScope {
  // `[id]` is a class of letters to a glob, and the name of a folder in many web projects. Either may be meant.
  const spellings = new Set([pattern, pattern.replace(/(?<!\\)[[\]]/g, "\\$&")]);
  const globs = [...spellings].map((spelling) => new Bun.Glob(foldLookalikes(spelling)));
  const test = pattern.startsWith("!") ? "every" : "some";
  const segments = pattern.split("/");
  const walk = {
    enter: PRUNED_DIRECTORIES.filter((name) => segments.includes(name)),
    // One level more, since a directory is known only by the files in it.
    maxDepth: pattern.includes("**") ? undefined : segments.length + 1,
  };
  return {
    root,
    walk,
    matches: (route) => pattern === "**" || globs[test]((glob) => glob.match(foldLookalikes(route))),
  };
}

/** pi's globs match at any depth unless they start with a slash. */
export function anyDepthScope(root: string, pattern: string): GlobScope {
  const [, negation, rest = ""] = /^(!?)(.*)$/s.exec(pattern) ?? [];
  return globScope(root, negation + (/^\.?\//.test(rest) ? rest.replace(/^\.?\//, "") : `**/${rest}`));
}

/** Sorted so that each directory's files are together, and come before its subdirectories. */
export function sortedByDirectory<T>(items: Iterable<T>, nameOf: (item: T) => string): T[] {
  const keyOf = (path: string): string => {
    const nameStart = path.replace(/\/$/, "").lastIndexOf("/") + 1;
    return `${path.slice(0, nameStart).replaceAll("/", "\x01")}\0${path.slice(nameStart)}`;
  };
  return Array.from(items, (item) => ({ item, key: keyOf(nameOf(item)) }))
    .sort((a, b) => (a.key < b.key ? -1 : 1))
    .map(({ item }) => item);
}
