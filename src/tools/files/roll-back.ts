// Takes back one step of a commit that failed or was killed. It goes by what is on disk, so it may itself be killed
// and run again.

import { readdirSync, renameSync, rmdirSync, rmSync } from "node:fs";
import { isDirectory } from "../../platform/paths.ts";
import { type FileVersion, hasSameContent, isRewrite, readFileVersion } from "./file-change.ts";
import { exists } from "./file-path.ts";
import { overwrite, type Step } from "./staged-write.ts";

const NO_BYTES = new Uint8Array();

/** False if the file now holds somebody else's work, which is left alone. */
export function rollBack(step: Step): boolean {
  const { path, spare, before, after, newFolders } = step;
  const now = readFileVersion(path);
  if (isRewrite(step)) {
    if (!now || !isOnTheWay(now, step.before.bytes, step.after.bytes)) return false;
    if (!hasSameContent(now, before) || now.mode !== step.before.mode) overwrite(path, step.before);
    return true;
  }
  if (before && !exists(spare)) return hasSameContent(now, before);
  if (now && !hasSameContent(now, after) && !(after && isOnTheWay(now, NO_BYTES, after.bytes))) return false;
  if (now) rmSync(path);
  if (before) renameSync(spare, path);
  for (const folder of newFolders) if (isDirectory(folder) && readdirSync(folder).length === 0) rmdirSync(folder);
  return true;
}

/** Whether the file is one version, the other, or the mixture that a half-finished write leaves. */
function isOnTheWay({ bytes, isLink }: FileVersion, from: Uint8Array, to: Uint8Array): boolean {
  if (isLink || bytes.length < Math.min(from.length, to.length)) return false;
  return bytes.every((byte, at) => byte === from[at] || byte === to[at]);
}
