// The little that is asked of git. Each of these commands only reads the user's repository.

import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { childEnvironment, NO_GIT_REPOSITORY, UserError } from "atomic-agent/plugin";

interface Exit {
  code: number;
  stdout: Buffer;
  stderr: string;
}

/**
 * Every tracked path, and every untracked one that is not ignored. A repository inside this one is
 * listed as a directory.
 */
export async function listPaths(root: string): Promise<string[]> {
  // An ignore file that ignores itself is still needed, to know later what was ignored now.
  const exit = await git(root, [
    "ls-files",
    "-z",
    "--cached",
    "--others",
    "--exclude-standard",
    "--exclude=!.gitignore",
  ]);
  return pathsIn(exit, [0]);
}

/** Those of `paths` that the repository would ignore if its .gitignore files were these. */
export async function ignoredUnder(
  root: string,
  ignoreFiles: ReadonlyMap<string, Uint8Array>,
  paths: readonly string[],
): Promise<string[]> {
  using scratch = scratchFolder(ignoreFiles);
  const place = [`--git-dir=${join(root, ".git")}`, `--work-tree=${scratch.path}`];
  // "./" keeps a name that starts with a colon from being read as pathspec magic.
  const input = paths.map((path) => `./${path}\0`).join("");
  const exit = await git(scratch.path, [...place, "check-ignore", "--no-index", "-z", "--stdin"], input);
  return pathsIn(exit, [0, 1]).map((path) => path.slice("./".length));
}

/** `current` with the change from `base` to `wanted` made in it; undefined if they overlap, or are not text. */
export async function mergeText(
  current: Uint8Array,
  base: Uint8Array,
  wanted: Uint8Array,
): Promise<Buffer | undefined> {
  const files = new Map(Object.entries({ current, base, wanted }));
  using scratch = scratchFolder(files);
  const { code, stdout } = await git(scratch.path, ["merge-file", "--stdout", ...files.keys()]);
  return code === 0 ? stdout : undefined;
}

function pathsIn({ code, stdout, stderr }: Exit, goodCodes: number[]): string[] {
  if (!goodCodes.includes(code)) throw new UserError(`git cannot list this project's files: ${stderr.trim()}`);
  return stdout.toString().split("\0").slice(0, -1);
}

async function git(cwd: string, args: string[], input?: string): Promise<Exit> {
  // fsmonitor names a program to run, and the repository that sets it may not be trusted.
  const child = Bun.spawn(["git", "-c", "core.fsmonitor=false", ...args], {
    cwd,
    env: childEnvironment({ ...NO_GIT_REPOSITORY, GIT_OPTIONAL_LOCKS: "0" }),
    stdio: [input === undefined ? "ignore" : Buffer.from(input), "pipe", "pipe"],
    windowsHide: true,
  });
  const [stdout, stderr, code] = await Promise.all([child.stdout.bytes(), child.stderr.text(), child.exited]);
  return { code, stdout: Buffer.from(stdout), stderr };
}

function scratchFolder(files: ReadonlyMap<string, Uint8Array>): Disposable & { path: string } {
  const path = mkdtempSync(join(tmpdir(), "atomic-rewind-"));
  for (const [name, bytes] of files) {
    mkdirSync(dirname(join(path, name)), { recursive: true });
    writeFileSync(join(path, name), bytes);
  }
  return { path, [Symbol.dispose]: () => rmSync(path, { recursive: true, force: true }) };
}
