// The little that is asked of git. Each of these commands only reads the user's repository.

import { existsSync, mkdtempDisposableSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runGit } from "atomic-agent/internal";
import { type FileVersion, type ProcessResult, UserError } from "atomic-agent/plugin";

const LINK_MODE = "120000";

/** Every tracked path, and every untracked one that is not ignored. A repository inside this one is one path. */
export async function listPaths(root: string, prefix = ""): Promise<string[]> {
  // An ignore file that ignores itself is listed too, since the list changes when it does.
  const options = ["-z", "--cached", "--others", "--exclude-standard", "--exclude=!.gitignore"];
  return pathsIn(await git(root, ["ls-files", ...options]), [0]).map((path) => prefix + path);
}

export async function ignoredAmong(root: string, paths: readonly string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  // "./" keeps a name that starts with a colon from being read as pathspec magic.
  const input = paths.map((path) => `./${path}\0`).join("");
  const exit = await git(root, ["check-ignore", "--no-index", "-z", "--stdin"], input);
  return pathsIn(exit, [0, 1]).map((path) => path.slice("./".length));
}

/** The repository's own files that decide what `listPaths` gives. */
export async function listingInputs(root: string): Promise<string[]> {
  const { stdout } = await git(root, ["rev-parse", "--git-path", "index", "--git-path", "info/exclude"]);
  return stdout.split("\n").slice(0, -1);
}

/** The branch that is checked out or, with none, the commit. */
export async function branchOf(root: string): Promise<string | undefined> {
  if (!Bun.which("git") || !existsSync(join(root, ".git"))) return undefined;
  const answer = async (...args: string[]): Promise<string> => (await git(root, args)).stdout.trim();
  return (await answer("branch", "--show-current")) || (await answer("rev-parse", "HEAD")) || undefined;
}

/** The files that may differ from the last commit, each with what a checkout of that would write. */
export async function* uncommittedFiles(root: string): AsyncGenerator<{ path: string; committed?: FileVersion }> {
  const status = await git(root, ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"]);
  // It fails where there is no commit yet, and then every file is new.
  const tree = pathsIn(await git(root, ["ls-tree", "-r", "-z", "HEAD"]), [0, 128]);
  const entries = new Map(tree.map((entry) => [entry.slice(entry.indexOf("\t") + 1), entry.split(/\s/, 3)]));
  const paths = [...new Set(pathsIn(status, [0]).map((entry) => entry.slice("XY ".length)))];
  yield* paths.filter((path) => !entries.has(path)).map((path) => ({ path }));

  const tracked = paths.filter((path) => entries.get(path)?.[1] === "blob");
  // The size that git reports is from before the filters, so a marker parts the files. A path only picks the filters.
  const marker = crypto.randomUUID();
  const input = tracked.map((path) => `${entries.get(path)?.[2]} ${path.replaceAll("\n", "?")}\n`).join("");
  const { code, bytes, stderr } = await git(root, ["cat-file", `--batch=${marker}`, "--filters"], input);
  const contents = bytes.toString("latin1").split(`${marker}\n`).slice(1);
  if (code !== 0 || contents.length !== tracked.length) {
    throw new UserError(`git cannot read the committed files: ${stderr.trim()}`);
  }
  for (const [index, path] of tracked.entries()) {
    const [mode = ""] = entries.get(path) ?? [];
    const bytes = Buffer.from(contents[index]?.slice(0, -1) ?? "", "latin1");
    yield { path, committed: { bytes, isLink: mode === LINK_MODE, mode: Number.parseInt(mode.slice(3), 8) } };
  }
}

/** `current` with the change from `base` to `wanted` made in it; undefined if they overlap, or are not text. */
export async function mergeText(
  current: Uint8Array,
  base: Uint8Array,
  wanted: Uint8Array,
): Promise<Buffer | undefined> {
  if (!Bun.which("git")) return undefined;
  const files = { current, base, wanted };
  using scratch = mkdtempDisposableSync(join(tmpdir(), "atomic-rewind-"));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(scratch.path, name), content);
  const { code, bytes } = await git(scratch.path, ["merge-file", "--stdout", ...Object.keys(files)]);
  return code === 0 ? bytes : undefined;
}

function pathsIn({ code, stdout, stderr }: ProcessResult, goodCodes: number[]): string[] {
  if (!goodCodes.includes(code)) throw new UserError(`git cannot list this project's files: ${stderr.trim()}`);
  return stdout.split("\0").slice(0, -1);
}

function git(cwd: string, args: string[], input?: string): Promise<ProcessResult> {
  return runGit(["--no-optional-locks", ...args], { cwd, input });
}
