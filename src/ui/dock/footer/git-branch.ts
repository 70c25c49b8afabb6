import { type FSWatcher, readFileSync, statSync, watch } from "node:fs";
import { join, resolve } from "node:path";
import { Emitter } from "../../../platform/emitter.ts";
import { tryOr } from "../../../platform/errors.ts";
import { ancestorsOf } from "../../../platform/paths.ts";

const SHORT_HASH_LENGTH = 7;

/** The branch checked out in a folder. It is read from HEAD, since running git would slow the launch. */
export class GitBranch {
  readonly changed = new Emitter<void>();
  /** A short hash when HEAD is detached; null outside a repository. */
  name: string | null = null;
  #gitDirectory: string | undefined;
  #watcher: FSWatcher | undefined;

  /** Looks for the folder's repository, which may be new, and keeps up with its HEAD. */
  follow(cwd: string): void {
    const gitDirectory = findGitDirectory(cwd);
    if (gitDirectory !== this.#gitDirectory) this.#watch(gitDirectory);
    this.#read();
  }

  #watch(gitDirectory: string | undefined): void {
    this.#watcher?.close();
    this.#gitDirectory = gitDirectory;
    if (gitDirectory === undefined) return;
    // git replaces HEAD by renaming, so the folder is watched. Without a watcher, `follow` still catches up.
    const onChange = (_event: string, file: string | null): unknown => file?.startsWith("HEAD") && this.#read();
    this.#watcher = tryOr(() => watch(gitDirectory, { persistent: false }, onChange).on("error", () => {}));
  }

  #read(): void {
    const directory = this.#gitDirectory;
    const head = directory && tryOr(() => readFileSync(join(directory, "HEAD"), "utf8").trim());
    const name = head ? (/^ref: (?:refs\/heads\/)?(.+)/.exec(head)?.[1] ?? head.slice(0, SHORT_HASH_LENGTH)) : null;
    // A repository that keeps its refs in a reftable has only this placeholder in HEAD.
    const known = name === ".invalid" ? null : name;
    if (known === this.name) return;
    this.name = known;
    this.changed.emit();
  }
}

/** In a worktree or a submodule, `.git` is a file that names the real folder. */
function findGitDirectory(cwd: string): string | undefined {
  for (const directory of ancestorsOf(cwd)) {
    const marker = join(directory, ".git");
    const status = tryOr(() => statSync(marker, { throwIfNoEntry: false }));
    if (status?.isDirectory()) return marker;
    if (!status?.isFile()) continue;
    const target = tryOr(() => /^gitdir: (.+)/.exec(readFileSync(marker, "utf8"))?.[1]);
    return target && resolve(directory, target.trim());
  }
  return undefined;
}
