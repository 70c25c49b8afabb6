import { existsSync, type Stats } from "node:fs";
import { dirname, isAbsolute, relative, sep } from "node:path";
import { ancestorsOf } from "atomic-agent/internal";
import { isInside } from "atomic-agent/plugin";
import { listPaths } from "../git.ts";
import { type FileState, type Keep, readState, statusOf } from "./file-state.ts";

/** A project's files, by their paths from its root, with "/" between the parts. A path outside it is absolute. */
export class WorkTree {
  readonly root: string;
  /** Picks out the agent's own files, should they lie in the repository: an undo must never rewind those. */
  readonly isOurs: (path: string) => boolean;

  constructor(root: string, isOurs: (path: string) => boolean) {
    this.root = root;
    this.isOurs = isOurs;
  }

  absolute(path: string): string {
    return isAbsolute(path) ? path : `${this.root}/${path}`;
  }

  pathOf(file: string): string {
    return isInside(this.root, file) ? relative(this.root, file).replaceAll(sep, "/") : file;
  }

  /** Undefined if no file is there, or the way to it leads through a symlink. */
  stateOf(path: string, keep: Keep, maxBytes?: number): FileState | undefined {
    const status = this.blockerOf(path) ? undefined : statusOf(this.absolute(path));
    return status && readState(this.absolute(path), status, keep, maxBytes);
  }

  /** A file or a symlink that stands where one of the path's folders should be. */
  blockerOf(path: string): string | undefined {
    const folders = ancestorsOf(dirname(this.absolute(path)));
    const blocker = folders.findLast((folder) => statusOf(folder)?.isDirectory() === false);
    return blocker && this.pathOf(blocker);
  }

  /** The paths of the repository at `folder`, which is the root or one inside it. */
  async list(folder = ""): Promise<string[]> {
    const paths = await listPaths(this.absolute(folder));
    return folder === "" ? paths : paths.map((path) => `${folder}/${path}`);
  }

  isRepository(folder: string): boolean {
    return existsSync(this.absolute(`${folder}/.git`));
  }

  /** Undefined if there is nothing there, or the way to it leads through a symlink. */
  statusOf(path: string, isReal = this.realFolders()): Stats | undefined {
    return isReal(parentOf(path)) ? statusOf(this.absolute(path)) : undefined;
  }

  /** A test for a folder that is reached by no symlink. It remembers its answers, so use it for one pass. */
  realFolders(): (folder: string) => boolean {
    const answers = new Map([["", true]]);
    const isReal = (folder: string): boolean => {
      const known = answers.get(folder);
      if (known !== undefined) return known;
      const answer = this.statusOf(folder, isReal)?.isDirectory() === true;
      answers.set(folder, answer);
      return answer;
    };
    return isReal;
  }
}

/** "" for a path at the root. */
export function parentOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}
