import { dirname, isAbsolute, relative, sep } from "node:path";
import { ancestorsOf } from "atomic-agent/internal";
import { isInside } from "atomic-agent/plugin";
import { statusOf } from "./file-state.ts";

/** A project's files, by their paths from its root, with "/" between the parts. A path outside it is absolute. */
export class WorkTree {
  constructor(
    readonly root: string,
    /** Picks out the agent's own files, should they lie in the repository: an undo must never rewind those. */
    readonly isOurs: (path: string) => boolean,
  ) {}

  absolute(path: string): string {
    return isAbsolute(path) ? path : `${this.root}/${path}`;
  }

  pathOf(file: string): string {
    return isInside(this.root, file) ? relative(this.root, file).replaceAll(sep, "/") : file;
  }

  /** A file or a symlink that stands where one of the path's folders should be. */
  blockerOf(path: string): string | undefined {
    const folders = ancestorsOf(dirname(this.absolute(path)));
    const blocker = folders.findLast((folder) => statusOf(folder)?.isDirectory() === false);
    return blocker && this.pathOf(blocker);
  }

  /** A test for a folder that is reached by no symlink. It remembers its answers, so use it for one pass. */
  realFolders(): (folder: string) => boolean {
    const answers = new Map([["", true]]);
    const isReal = (folder: string): boolean =>
      answers.getOrInsertComputed(
        folder,
        () => isReal(parentOf(folder)) && statusOf(this.absolute(folder))?.isDirectory() === true,
      );
    return isReal;
  }
}

/** "" for a path at the root. */
export function parentOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

/** The paths, and every folder that leads to one of them. */
export function withFolders(paths: readonly string[]): Set<string> {
  const all = new Set([""]);
  for (const path of paths) for (let each = path; !all.has(each); each = parentOf(each)) all.add(each);
  return all;
}
