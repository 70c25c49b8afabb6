// Saves asking git for the list of files again. The list can change only if a folder, an ignore file or the index does.

import { readdirSync } from "node:fs";
import { ignoredNow, listingInputs } from "../git.ts";
import { isSettled, JUST_CHANGED, statusOf } from "./file-state.ts";
import { parentOf, type WorkTree } from "./work-tree.ts";

type Times = [path: string, changedMs: number][];

/** What the newest snapshot's list of files depends on. */
export interface Listing {
  alsoPaths: readonly string[];
  files: Times;
  /** Every folder that git does not ignore, empty ones too. */
  folders: Times;
}

export function isCurrent(tree: WorkTree, listing: Listing, alsoPaths: readonly string[]): boolean {
  return (
    Bun.deepEquals(listing.alsoPaths, alsoPaths) && areCurrent(tree, listing.files) && areCurrent(tree, listing.folders)
  );
}

/** Describes a list that git began to make at `listedAt`. Only folders that changed since `previous` are read. */
export async function describeListing(
  tree: WorkTree,
  listed: readonly string[],
  listedAt: number,
  previous: Listing | undefined,
): Promise<Omit<Listing, "alsoPaths">> {
  const stamp = (path: string): Times[number] => {
    const time = timeOf(tree, path);
    return [path, isSettled(time, listedAt) ? time : JUST_CHANGED];
  };
  const ignoreFiles = listed.filter((path) => path.endsWith(".gitignore"));
  const files = [...(await listingInputs(tree.root)), ...ignoreFiles].map(stamp);
  const isReusable = previous && Bun.deepEquals(previous.files, files) && areCurrent(tree, files);
  const known = new Map(isReusable ? previous.folders : []);
  const knownChildren = Map.groupBy(known.keys().filter(Boolean), parentOf);
  const inUse = new Set(listed.map(parentOf));

  const folders: Times = [];
  for (let level = [""]; level.length > 0; ) {
    const found: string[] = [];
    for (const [folder, time] of level.map(stamp)) {
      folders.push([folder, time]);
      const isSame = time !== JUST_CHANGED && known.get(folder) === time;
      for (const child of isSame ? (knownChildren.get(folder) ?? []) : subfolders(tree, folder)) found.push(child);
    }
    const ignored = new Set(
      await ignoredNow(
        tree.root,
        found.filter((folder) => !inUse.has(folder) && !known.has(folder)),
      ),
    );
    level = found.filter((folder) => !ignored.has(folder));
  }
  return { files, folders };
}

function areCurrent(tree: WorkTree, times: Times): boolean {
  return times.every(([path, time]) => timeOf(tree, path) === time);
}

function timeOf(tree: WorkTree, path: string): number {
  return statusOf(tree.absolute(path))?.ctimeMs ?? 0;
}

function subfolders(tree: WorkTree, folder: string): string[] {
  try {
    return readdirSync(tree.absolute(folder), { withFileTypes: true })
      .filter((entry) => entry.isDirectory() && entry.name !== ".git")
      .map(({ name }) => (folder === "" ? name : `${folder}/${name}`))
      .filter((path) => !tree.isOurs(`${path}/`));
  } catch {
    // Git passes over a folder that cannot be read, and so do we.
    return [];
  }
}
