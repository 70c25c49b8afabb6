// An extension that was installed for pi keeps its configuration in pi's folders, and must be told those.

import { dirname, sep } from "node:path";
import { canonicalPath, isInside, LEGACY_CONFIG_DIR_NAME } from "../../../platform/paths.ts";
import type { SettingsLayer } from "../../config/settings-layer.ts";
import { fullEntryOf } from "../../resources/packages/configured.ts";
import type { SourceInfo } from "../../resources/source-info.ts";
import { bundlesOf } from "./user-modules.ts";

/** Real paths. Modules belong to the process, and so do these. */
const folders = new Set<string>();

const PI_FOLDER = new RegExp(`^.*${RegExp.escape(sep + LEGACY_CONFIG_DIR_NAME)}(?=$|[\\\\/])`);

/** Notes an extension that is in a `.pi` folder, or that a settings file in one lists. */
export function notePiInstall({ path, source, origin, baseDir }: SourceInfo, layers: readonly SettingsLayer[]): void {
  const listsIt = ({ values }: SettingsLayer): boolean =>
    values.packages.some((item) => fullEntryOf(item).source === source);
  const listedIn = origin === "package" ? layers.findLast(listsIt)?.directory : baseDir;
  const home = PI_FOLDER.exec(path)?.[0];
  if (home === undefined && !PI_FOLDER.test(listedIn ?? "")) return;
  // The whole of `.pi` counts, since its packages share libraries. The extension itself may be a link to elsewhere.
  if (home !== undefined) folders.add(canonicalPath(home));
  folders.add(origin === "package" && baseDir ? canonicalPath(baseDir) : dirname(canonicalPath(path)));
}

export function isPiInstall(file: string): boolean {
  const [source = file] = bundlesOf.entries().find(([, bundle]) => bundle === file) ?? [];
  return folders.values().some((folder) => isInside(folder, source));
}
