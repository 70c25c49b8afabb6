import { lstatSync, readdirSync, readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { isMissingFile, tryOr } from "../../platform/errors.ts";
import { isInside, resolvePath } from "../../platform/paths.ts";
import { fileError } from "./file-errors.ts";

/** The absolute path for what a model wrote. A name that exists as written beats every other reading of it. */
export function resolveToolPath(written: string, cwd: string): string {
  const literal = resolvePath(nativeSpelling(written), cwd);
  if (exists(literal)) return literal;
  const bare = written.trim().replace(/^(["'`])(.*)\1$/s, "$2");
  const unquoted = resolvePath(nativeSpelling(bare), cwd);
  const readings = [unquoted, resolvePath(nativeSpelling(withoutMention(bare, cwd)), cwd)].map(spelledAsOnDisk);
  return readings.find(exists) ?? readings[0] ?? unquoted;
}

/** Names that look the same are equal in this form. A model cannot see, or type, how they differ. */
export function foldLookalikes(name: string): string {
  return name
    .normalize("NFC")
    .replace(/\p{Zs}/gu, " ")
    .replace(/[\u2018\u2019\u02bc]/g, "'")
    .replace(/[\u201c\u201d]/g, '"');
}

/** Each part of the path that does not exist gives way to the one name in its folder that looks the same. */
function spelledAsOnDisk(path: string): string {
  if (!/[ '"\P{ASCII}]/u.test(path) || exists(path) || dirname(path) === path) return path;
  const folder = spelledAsOnDisk(dirname(path));
  const name = basename(path);
  const twins = tryOr(() => readdirSync(folder), []).filter((entry) => foldLookalikes(entry) === foldLookalikes(name));
  return join(folder, twins.length === 1 ? (twins[0] ?? name) : name);
}

/** Users mention a file as `@src/a.ts`, but `@types/a.ts` may be a new file in a folder of that name. */
function withoutMention(path: string, cwd: string): string {
  const [first = ""] = path.split(/[\\/]/);
  return first.startsWith("@") && !exists(join(cwd, first)) ? path.slice(1) : path;
}

function nativeSpelling(path: string): string {
  if (path.startsWith("file://")) return Bun.fileURLToPath(path);
  return process.platform === "win32" ? fromGitBashPath(path) : path;
}

/** Git Bash prints `C:\work` as `/c/work`, and models copy that. */
export function fromGitBashPath(path: string): string {
  return path.replace(/^\/([a-z])(?:\/|$)/i, (_, drive: string) => `${drive.toUpperCase()}:/`);
}

export function exists(path: string): boolean {
  return tryOr(() => lstatSync(path, { throwIfNoEntry: false }) !== undefined, false);
}

/** The one name of a file, however it was spelled or linked to. The file need not exist yet. */
export function realPathOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (!isMissingFile(error) || dirname(path) === path) throw fileError("open", path, error);
    const parent = realPathOf(dirname(path));
    const isDanglingLink = exists(path) && lstatSync(path).isSymbolicLink();
    return isDanglingLink ? realPathOf(resolve(parent, readlinkSync(path))) : join(parent, basename(path));
  }
}

/** A path as results print it: relative inside `cwd`, absolute outside, and always with `/`. */
export function displayPath(path: string, cwd: string): string {
  return (isInside(cwd, path) ? relative(cwd, path) || "." : path).replaceAll(sep, "/");
}
