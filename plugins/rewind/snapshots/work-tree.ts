import { existsSync, type Stats } from "node:fs";
import { listPaths } from "../git.ts";
import { statusOf } from "./file-state.ts";

/** A repository's files, by their paths from its root, with "/" between the parts. */
export class WorkTree {
  readonly root: string;
  readonly #isOurs: (path: string) => boolean;

  /** `isOurs` picks out the agent's own files, should they lie in the repository: an undo must never rewind those. */
  constructor(root: string, isOurs: (path: string) => boolean) {
    this.root = root;
    this.#isOurs = isOurs;
  }

  absolute(path: string): string {
    return `${this.root}/${path}`;
  }

  /** The paths of the repository at `folder`, which is the root or one inside it. */
  async list(folder = ""): Promise<string[]> {
    const paths = await listPaths(this.absolute(folder));
    return (folder === "" ? paths : paths.map((path) => `${folder}/${path}`)).filter((path) => !this.#isOurs(path));
  }

  isRepository(folder: string): boolean {
    return existsSync(this.absolute(`${folder}/.git`));
  }

  /** A function that gives a path's status, or undefined if the way to it leads through a symlink. It remembers folders, so use it for one pass. */
  looker(): (path: string) => Stats | undefined {
    const real = new Map([["", true]]);
    const look = (path: string): Stats | undefined => {
      const folder = parentOf(path);
      if (!real.has(folder)) real.set(folder, look(folder)?.isDirectory() === true);
      return real.get(folder) ? statusOf(this.absolute(path)) : undefined;
    };
    return look;
  }
}

/** "" for a path at the root. */
export function parentOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}
