// A confined command can make any folder a repository, whose hooks or configuration git would later run unconfined.
// No mount can forbid a name everywhere, so what a command adds of this kind is taken out again when it ends.

import * as fs from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import { gitExposures, tryOr } from "atomic-agent/internal";
import { canonicalPath, isInside, runProcess } from "atomic-agent/plugin";

/** For each file, the settings in it that could run a program. One that starts with `WHOLE` condemns the file. */
type Hazards = Map<string, { id: string; found: string[] }>;

/** Real paths. Only `roots` are searched, so a pointer to any other folder that is `writable` is a hazard in itself. */
export interface Reach {
  roots: string[];
  writable: string[];
  /** What changes here is the user's doing. */
  closed: string[];
}

const WHOLE = "\0";
/** Under its other name, a file could be changed unseen. */
const HARD_LINK = "hard link";
const CONTROL_FILES = ["config", "config.worktree", "commondir", "hooks", "rebase-merge/git-rebase-todo"];
/** What `git init`, `clone` and `submodule` write. Too many settings name a program to list those instead. */
const HARMLESS_SETTING =
  /^(core\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|autocrlf|eol|quotepath|longpaths|sparsecheckout\w*)|(extensions|user|init|push|color|advice|index)\.\w+|(commit|tag)\.gpgsign|pull\.(ff|rebase)|merge\.(ff|conflictstyle)|fetch\.prune|gc\.auto|lfs\.repositoryformatversion|branch\..*\.(remote|merge|rebase)|remote\..*\.(url|pushurl|fetch|tagopt|mirror|promisor|partialclonefilter)|submodule\.(.*\.)?(url|active))(\n|$)/;

/** What each running command found when it started. */
const baselines = new Set<Hazards>();

/** Call this before a command, and its result after. That gives the names under which it kept the files as they were. */
export async function watchGit(reach: Reach): Promise<() => Promise<string[]>> {
  const before = await findHazards(reach);
  const { writable, closed } = reach;
  const isExposed = (folder: string): boolean =>
    writable.some((each) => isInside(each, folder)) &&
    !closed.some((each) => isInside(each, join(folder, ".git/config")));
  baselines.add(before);
  gitExposures.add(isExposed);
  return async () => {
    const after = await findHazards(reach).finally(() => baselines.delete(before));
    const kept: string[] = [];
    for (const [path, { id, found }] of after) {
      // A repository that was moved is still the user's own.
      const known = [...before].flatMap(([place, old]) => (place === path || old.id === id ? old.found : []));
      const added = found.filter((hazard) => !known.includes(hazard));
      if (added.length === 0 || !fs.lstatSync(path, { throwIfNoEntry: false })) continue;
      // A command that started meanwhile must not be free to put it back.
      for (const baseline of baselines) {
        for (const [place, old] of baseline) if (place === path || old.id === id) old.found = known;
      }
      const programs = added.filter((hazard) => hazard !== HARD_LINK);
      if (programs.length > 0) kept.push(await disarm(path, programs));
      else separate(path);
    }
    gitExposures.delete(isExposed);
    return kept;
  };
}

async function findHazards(reach: Reach): Promise<Hazards> {
  const names = ["(", "-iname", "HEAD", "-o", "-iname", ".git", ")"];
  const found = (await runProcess(["find", ...reach.roots, ...names, "-print0"])).stdout.split("\0").slice(0, -1);
  const gitDirs = new Set(found.map(dirname).filter(isGitDir));
  const hazards: Hazards = new Map();
  for (const path of [...found.filter((each) => /\.git$/i.test(each)), ...[...gitDirs].flatMap(controlFilesIn)]) {
    const status = tryOr(() => fs.lstatSync(path));
    if (!status || status.isDirectory() || reach.closed.some((each) => isInside(each, path))) continue;
    const held = status.isFile() ? await hazardsIn(path, gitDirs, reach) : [WHOLE + canonicalPath(path)];
    // The folder's, since git replaces a file to change it.
    const folder = tryOr(() => fs.statSync(dirname(path), { bigint: true }));
    const id = folder ? `${folder.dev} ${folder.ino} ${basename(path)}` : path;
    hazards.set(path, { id, found: status.isFile() && status.nlink > 1 ? [...held, HARD_LINK] : held });
  }
  return hazards;
}

function isGitDir(folder: string): boolean {
  const has = (name: string): boolean => fs.existsSync(join(folder, name));
  return has("HEAD") && (has("commondir") || (has("objects") && has("refs")));
}

function controlFilesIn(gitDir: string): string[] {
  const folder = join(gitDir, "hooks");
  const names = tryOr(() => (fs.lstatSync(folder).isDirectory() ? fs.readdirSync(folder) : []), []);
  const hooks = names.filter((name) => !/\.(sample|blocked)$/.test(name)).map((name) => join(folder, name));
  return [...CONTROL_FILES.map((name) => join(gitDir, name)), ...hooks];
}

async function hazardsIn(path: string, gitDirs: ReadonlySet<string>, { roots, writable }: Reach): Promise<string[]> {
  const text = tryOr(() => fs.readFileSync(path, "utf8"), "");
  const name = basename(path).toLowerCase();
  // Not joined, which would take out a `..` that follows a link.
  const placeOf = (route: string): string => canonicalPath(isAbsolute(route) ? route : `${dirname(path)}/${route}`);
  if (name === "git-rebase-todo") return (text.match(/^\s*(x|exec)\s.*/gm) ?? []).map((line) => WHOLE + line);
  if (name === ".git" || name === "commondir") {
    const target = placeOf(text.replace(/^gitdir: |[\r\n]+$/g, ""));
    const isOutOfReach = fs.existsSync(target) && !writable.some((folder) => isInside(folder, target));
    return gitDirs.has(target) || isOutOfReach ? [] : [WHOLE + target];
  }
  const listing = /^config(\.worktree)?$/.test(name) && (await gitConfig(path, "--list", "-z"));
  if (typeof listing !== "string") return [WHOLE + text];
  return listing.split("\0").filter((setting) => {
    const tree = /^core\.worktree\n(.*)/s.exec(setting)?.[1];
    return tree ? !roots.some((root) => isInside(root, placeOf(tree))) : setting && !HARMLESS_SETTING.test(setting);
  });
}

/** Puts a copy in the place of a file that has other names. */
function separate(path: string): void {
  const staged = `${path}.${crypto.randomUUID().slice(0, 4)}.new`;
  openFolderOf(path);
  fs.copyFileSync(path, staged, fs.constants.COPYFILE_EXCL);
  fs.renameSync(staged, path);
}

function openFolderOf(path: string): void {
  tryOr(() => fs.chmodSync(dirname(path), fs.statSync(dirname(path)).mode | 0o700));
}

async function disarm(path: string, hazards: readonly string[]): Promise<string> {
  const kept = `${path}.${crypto.randomUUID().slice(0, 4)}.blocked`;
  openFolderOf(path);
  fs.renameSync(path, kept);
  if (hazards.some((hazard) => hazard.startsWith(WHOLE))) return kept;
  // The other settings go back, but only once git has taken out each of these.
  const staged = `${kept}.new`;
  fs.copyFileSync(kept, staged, fs.constants.COPYFILE_EXCL);
  for (const key of new Set(hazards.map((setting) => setting.replace(/\n.*/s, "")))) {
    if ((await gitConfig(staged, "--unset-all", "--", key)) === undefined) return kept;
  }
  fs.renameSync(staged, path);
  return kept;
}

/** Undefined if it fails. */
async function gitConfig(file: string, ...args: string[]): Promise<string | undefined> {
  const result = await runProcess(["git", "config", "--file", file, ...args], { cwd: "/" }).catch(() => undefined);
  return result?.code === 0 ? result.stdout : undefined;
}
