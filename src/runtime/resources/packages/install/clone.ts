import { cpSync, lstatSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { NO_GIT_REPOSITORY } from "../../../../platform/environment.ts";
import { UserError } from "../../../../platform/errors.ts";
import { readJsonObject } from "../../../../platform/json-file.ts";
import { statusOf } from "../../../../platform/paths.ts";
import { REF_RECORD } from "../locations.ts";
import type { GitSource } from "../source.ts";
import { installDependencies } from "./npm.ts";
import { type InstallContext, runProgram } from "./program.ts";

/** What installing dependencies leaves in a clone. */
const INSTALL_TRACES = ["node_modules/**", "package-lock.json", "bun.lock*", "pnpm-lock.yaml", "yarn.lock"];
const WITHOUT_TRACES = ["--untracked-files=all", "--", ...INSTALL_TRACES.map((glob) => `:(exclude,glob)**/${glob}`)];
const IGNORED = "!! ";
/** The ignored files that install scripts made, each with its stamp. */
const BUILD_RECORD = join(".git", "atomic-built.json");
const NAMED_FILES = 5;
const SHORT_COMMIT = 7;

/** A package's clone. It may hold the user's work, and files that git ignores and exist nowhere else, such as `.env`. */
export class Clone {
  constructor(
    private readonly folder: string,
    private readonly context: InstallContext,
  ) {}

  get exists(): boolean {
    return statusOf(join(this.folder, ".git")) !== undefined;
  }

  async create({ url, ref }: GitSource): Promise<void> {
    const { folder } = this;
    await this.git(["clone", "--quiet", "--origin=origin", "--filter=blob:none", "--", url, folder], dirname(folder));
    if (ref !== undefined) await this.git(["checkout", "--quiet", ref, "--"]);
    writeFileSync(join(folder, REF_RECORD), ref ?? "");
    await installDependencies(folder, this.context);
    writeFileSync(join(folder, BUILD_RECORD), JSON.stringify(Object.fromEntries(await this.ignoredFiles())));
  }

  async commit(): Promise<string | undefined> {
    return this.exists ? (await this.git(["rev-parse", "HEAD"])).slice(0, SHORT_COMMIT) : undefined;
  }

  /** Its commit, if a fresh clone would be at the same one. `cwd` is outside it, so that its settings have no say. */
  async commitIfLatest({ url }: GitSource, cwd: string): Promise<string | undefined> {
    const commit = await this.commit();
    return commit && (await this.git(["ls-remote", "--", url, "HEAD"], cwd)).startsWith(commit) ? commit : undefined;
  }

  /** Throws unless all that it holds, other than ignored files, could be fetched again. */
  async requireReplaceable(): Promise<void> {
    if (!statusOf(this.folder)) return;
    if (!this.exists) throw new UserError(`${this.folder} is not a git clone. Move it out of the way.`);
    if (this.context.force) return;
    const edits = await this.git(["status", "--porcelain", ...WITHOUT_TRACES]);
    const commits = await this.git(["rev-list", "-1", "--all", "--not", "--remotes", "--tags"]);
    if (edits || commits) throw this.wouldLose("changes that would be lost. Push or move them");
  }

  async requireRemovable(): Promise<void> {
    await this.requireReplaceable();
    if (!this.context.force) this.refuseToLose(await this.localFiles());
  }

  /** Copies the user's ignored files into its replacement. With `force`, the new version's file wins where both have one. */
  async carryLocalFiles(staged: string): Promise<void> {
    const files = this.exists ? await this.localFiles() : [];
    const { free = [], taken = [] } = Object.groupBy(files, (file) => (isFree(staged, file) ? "free" : "taken"));
    if (!this.context.force) this.refuseToLose(taken);
    const exactly = { recursive: true, verbatimSymlinks: true, preserveTimestamps: true };
    for (const file of free) cpSync(join(this.folder, file), join(staged, file), exactly);
  }

  private async localFiles(): Promise<string[]> {
    const built = readJsonObject(join(this.folder, BUILD_RECORD)) ?? {};
    return (await this.ignoredFiles()).flatMap(([file, stamp]) => (built[file] === stamp ? [] : file));
  }

  private async ignoredFiles(): Promise<[file: string, stamp: string][]> {
    const status = await this.git(["status", "--porcelain", "-z", "--no-renames", "--ignored", ...WITHOUT_TRACES]);
    const files = status.split("\0").flatMap((row) => (row.startsWith(IGNORED) ? row.slice(IGNORED.length) : []));
    return files.map((file) => {
      const { size, mtimeMs } = lstatSync(join(this.folder, file));
      return [file, `${size} ${mtimeMs}`];
    });
  }

  private refuseToLose(files: readonly string[]): void {
    const more = files.length > NAMED_FILES ? ` and ${files.length - NAMED_FILES} more` : "";
    const names = files.slice(0, NAMED_FILES).join(", ") + more;
    if (files.length > 0) throw this.wouldLose(`ignored files that would be lost: ${names}. Move them`);
  }

  private wouldLose(what: string): UserError {
    return new UserError(`${this.folder} holds ${what}, or name the package with --force to drop them.`);
  }

  private git(args: readonly string[], cwd = this.folder): Promise<string> {
    const env = { ...NO_GIT_REPOSITORY, ...(!this.context.mayAsk && { GIT_TERMINAL_PROMPT: "0" }) };
    const ifMissing = "Install git to use packages from a repository.";
    return runProgram({ name: `git ${args[0]}`, command: ["git", ...args], cwd, env, ifMissing }, this.context);
  }
}

/** Nothing is at that path, and no file or link is in the way. A link could lead out of the clone. */
function isFree(root: string, file: string): boolean {
  const entryAt = (path: string) => lstatSync(join(root, path), { throwIfNoEntry: false });
  const isUsable = (folder: string): boolean =>
    folder === "." || (isUsable(dirname(folder)) && (entryAt(folder)?.isDirectory() ?? true));
  return isUsable(dirname(file)) && !entryAt(file);
}
