// Tools work on the disk. Where the editor holds other text for a file, the user is asked to save it first.

import { abortable } from "../../../platform/concurrency.ts";
import { tryOr } from "../../../platform/errors.ts";
import { resolvePath } from "../../../platform/paths.ts";
import { readTextFile } from "../../../platform/text-file.ts";
import type { ExtensionAPI } from "../../../runtime/extensions/api/extension-api.ts";

/** A larger file is not written by hand, and would have to cross the connection whole. */
const LARGEST_FILE_BYTES = 2 * 1024 ** 2;
const EDITOR_LIMIT_MS = 5_000;
const ADVICE = "The agent works on the file on disk. Save your changes, then allow it to go on.";

/** `readBuffer` gives the editor's text of a file. */
export function askAboutUnsavedChanges(pi: ExtensionAPI, readBuffer: (path: string) => Promise<string>): void {
  /** Texts that were once on disk, since an editor may be slow to load a change, and those that the user let pass. */
  const accepted = new Set<string>();
  // Editors differ in the line ends that they report, and in whether they keep the last one.
  const keyOf = (path: string, text: string): string => `${path} ${Bun.hash(text.replaceAll("\r\n", "\n").trimEnd())}`;

  pi.on("tool_call", async ({ kind, paths, aliasOf }, { cwd, ui, signal }) => {
    if (aliasOf || (kind !== "read" && kind !== "edit")) return undefined;
    for (const path of paths.map((each) => resolvePath(each, cwd))) {
      const saved = Bun.file(path).size > LARGEST_FILE_BYTES ? undefined : tryOr(() => readTextFile(path));
      if (saved === undefined) continue;
      accepted.add(keyOf(path, saved));
      const buffer = await abortable(readBuffer(path), AbortSignal.timeout(EDITOR_LIMIT_MS)).catch(() => saved);
      if (accepted.has(keyOf(path, buffer))) continue;
      if (!(await ui.confirm(`${path} has unsaved changes`, ADVICE, { signal }))) {
        return { block: true, reason: `${path} has unsaved changes in the user's editor. Ask them to save it.` };
      }
      accepted.add(keyOf(path, buffer));
    }
    return undefined;
  });
}
