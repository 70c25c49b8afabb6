// Saves asking git for the list of files again. The list can change only if a folder, an ignore file or the index does.

import { readdirSync } from "node:fs";
import { tryOr } from "atomic-agent/internal";
import { ignoredAmong, listingInputs } from "../git.ts";
import { isSettled, JUST_CHANGED, statusOf } from "./file-state.ts";
import { parentOf, type WorkTree, withFolders } from "./work-tree.ts";

type Times = [path: string, changedMs: number][];

/** What the newest snapshot's list of files depends on. */
export interface Listing {
  /** Left out where the list must be made again each time. */
  alsoPaths?: readonly string[] | undefined;
  files: Times;
  /** Every folder that git does not ignore, empty ones too. */
  folders: Times;
}

/** A listing, and what it leaves out. A folder stands for all that is in it. */
export type Survey = Listing & { ignored: string[] };

export function isCurrent(tree: WorkTree, listing: Listing, alsoPaths: readonly string[]): boolean {
  return Bun.deepEquals(listing.alsoPaths, alsoPaths) && areCurrent(tree, listing.files.concat(listing.folders));
}

/** Describes a list that git began to make at `listedAt`. Only folders that changed since `previous` are read. */
export async function survey(tree: WorkTree, listed: string[], listedAt: number, previous?: Survey): Promise<Survey> {
  const stamp = (path: string): Times[number] => {
    const time = timeOf(tree, path);
    return [path, isSettled(time, listedAt) ? time : JUST_CHANGED];
  };
  const ignoreFiles = listed.filter((path) => path.endsWith(".gitignore"));
  const files = [...(await listingInputs(tree.root)), ...ignoreFiles].map(stamp);
  const known = previous && Bun.deepEquals(previous.files, files) && areCurrent(tree, files) ? previous : undefined;
  const knownTimes = new Map(known?.folders);
  const knownFolders = Map.groupBy(knownTimes.keys().filter(Boolean), parentOf);
  const knownIgnored = Map.groupBy(known?.ignored ?? [], parentOf);
  const inUse = withFolders(listed);

  const folders: Times = [];
  const ignored: string[][] = [];
  const subfoldersOf = ([folder, time]: Times[number]): string[] => {
    folders.push([folder, time]);
    const isSame = time !== JUST_CHANGED && knownTimes.get(folder) === time;
    const [inner = [], others = []] = isSame
      ? [knownFolders.get(folder), knownIgnored.get(folder)]
      : read(tree, folder);
    ignored.push(others.filter((path) => !inUse.has(path)));
    return inner;
  };
  for (let level = [""]; level.length > 0; ) {
    const found = level.map(stamp).flatMap(subfoldersOf);
    const unknown = found.filter((folder) => !inUse.has(folder) && !knownTimes.has(folder));
    const skipped = new Set(await ignoredAmong(tree.root, unknown));
    ignored.push([...skipped]);
    level = found.filter((folder) => !skipped.has(folder));
  }
  return { files, folders, ignored: ignored.flat() };
}

function areCurrent(tree: WorkTree, times: Times): boolean {
  return times.every(([path, time]) => timeOf(tree, path) === time);
}

function timeOf(tree: WorkTree, path: string): number {
  return statusOf(tree.absolute(path))?.ctimeMs ?? 0;
}

/** Git passes over a folder that cannot be read, and so do we. A name that is not UTF-8 could not be found again. */
function read(tree: WorkTree, folder: string): [folders: string[], others: string[]] {
  const [folders, others]: [string[], string[]] = [[], []];
  for (const entry of tryOr(() => readdirSync(tree.absolute(folder), { withFileTypes: true }), [])) {
    const path = folder === "" ? entry.name : `${folder}/${entry.name}`;
    if (entry.name === ".git" || path.includes("\ufffd") || tree.isOurs(entry.isDirectory() ? `${path}/` : path))
      continue;
    (entry.isDirectory() ? folders : others).push(path);
  }
  return [folders, others];
}
