// Only the writer knows what it wrote. Any other content may be the user's only copy, so a restore saves it first, as
// plain files that atomic never removes.

import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { symlink, writeFile } from "node:fs/promises";
import { basename, dirname, isAbsolute, join } from "node:path";
import { isDirectory, Limiter, PRIVATE_DIRECTORY_MODE, PRIVATE_FILE_MODE } from "atomic-agent/internal";
import { messageOf, UserError } from "atomic-agent/plugin";
import type { Checkpoints } from "../checkpoints.ts";
import type { Change } from "../snapshots/file-state.ts";

const OWNER_MAY_RUN = 0o100;
/** Flushing a file waits for the disk, and several can share one wait. */
const FILES_AT_ONCE = 32;

/** Saves what the changes of the restore `span` would remove or overwrite, in a new folder. */
export async function backUp(checkpoints: Checkpoints, changes: readonly Change[], span: string): Promise<void> {
  const { store, tree } = checkpoints;
  const time = new Date().toISOString().replace(/[:.]/g, "-");
  const folder = join(backupRoot(checkpoints), `${basename(tree.root).slice(0, 40)}-${time}-${span.slice(0, 8)}`);
  const save = async ({ path, before, after, byWriter }: Change): Promise<void> => {
    if (!before || byWriter || before.hash === after?.hash) return;
    const bytes = store.getBlob(before.hash);
    const copy = isAbsolute(path) ? join(folder, "outside-project", path.replace(/^(\w):/, "$1")) : join(folder, path);
    try {
      mkdirSync(dirname(copy), { recursive: true, mode: PRIVATE_DIRECTORY_MODE });
      const mode = PRIVATE_FILE_MODE | (before.mode & OWNER_MAY_RUN);
      if (before.kind === "link") await symlink(bytes, copy);
      else await writeFile(copy, bytes, { flag: "wx", mode, flush: true });
    } catch (error) {
      throw new UserError(
        `Nothing was changed. ${path} must be saved in ${folder} first, which failed: ${messageOf(error)}. Check that it is writable and its disk has room, then try again.`,
      );
    }
  };
  const limiter = new Limiter(FILES_AT_ONCE);
  await Promise.all(changes.map((change) => limiter.run(() => save(change))));
}

/** The folders of one restore. It has several only if it was cut short and then finished. */
export function backupsOf(checkpoints: Checkpoints, span: string): string[] {
  const root = backupRoot(checkpoints);
  const names = existsSync(root) ? readdirSync(root) : [];
  return names.filter((name) => name.endsWith(`-${span.slice(0, 8)}`)).map((name) => join(root, name));
}

/** Where the agent directory is read-only, the repository's own is the one lasting place outside the work tree. */
function backupRoot({ agentDir, store, tree }: Checkpoints): string {
  const gitDir = tree.absolute(".git");
  return store.isInMemory && isDirectory(gitDir) ? join(gitDir, "atomic-undone") : join(agentDir, "undone");
}
