// Tools work on the disk. Where the editor holds other text for a file, the user is asked to save it first.

import { abortable, withTimeout } from "../../../platform/concurrency.ts";
import { tryOr } from "../../../platform/errors.ts";
import { resolvePath } from "../../../platform/paths.ts";
import { readTextFile } from "../../../platform/text-file.ts";
import type { ExtensionContext } from "../../../runtime/extensions/api/context.ts";
import type { ExtensionFactory } from "../../../runtime/extensions/api/extension-api.ts";
import { type ExtensionSource, syntheticSource } from "../../../runtime/extensions/source.ts";

/** A larger file is not written by hand, and would have to cross the connection whole. */
const LARGEST_FILE_BYTES = 2 * 1024 ** 2;
const EDITOR_LIMIT_MS = 5_000;
const ADVICE = "The agent works on the file on disk. Save your changes, then allow it to go on.";

/** `readBuffer` gives the editor's text of a file. */
export function unsavedChangesGuard(readBuffer: (path: string) => Promise<string>): ExtensionSource {
  /** Texts that were once on disk, since an editor may be slow to load a change, and those that the user let pass. */
  const accepted = new Set<string>();

  /** Why the file may not be used, if that is so. */
  async function obstacleTo(path: string, { ui, signal }: ExtensionContext): Promise<string | undefined> {
    const saved = Bun.file(path).size > LARGEST_FILE_BYTES ? undefined : tryOr(() => readTextFile(path));
    if (saved === undefined) return undefined;
    accepted.add(keyOf(path, saved));
    // An editor answers with an error for a file that it does not have. Silence tells nothing.
    const answer = readBuffer(path).catch(() => saved);
    const buffer = await abortable(answer, withTimeout(signal, EDITOR_LIMIT_MS)).catch(() => undefined);
    if (buffer !== undefined && accepted.has(keyOf(path, buffer))) return undefined;
    const obstacle = `${path} ${buffer === undefined ? "may have" : "has"} unsaved changes`;
    if (!(await ui.confirm(obstacle, ADVICE, { signal }))) return obstacle;
    if (buffer !== undefined) accepted.add(keyOf(path, buffer));
    return undefined;
  }

  const factory: ExtensionFactory = (pi) => {
    pi.on("tool_call", async ({ kind, paths, input }, ctx) => {
      // A call on several files is shown once for each, as its `path`.
      const given = paths.find((each) => each === input.path);
      if (given === undefined || (kind !== "read" && kind !== "edit")) return undefined;
      const obstacle = await obstacleTo(resolvePath(given, ctx.cwd), ctx);
      if (!obstacle) return undefined;
      return { block: true, reason: `${obstacle} in the user's editor. Ask them to save it.` };
    });
  };
  // As a guard of the user's own, it would confine subagents to the project's folder.
  return { kind: "bundled", module: { default: factory }, sourceInfo: syntheticSource("builtin", "unsaved-changes") };
}

/** Editors differ in the line ends that they report, and in whether they keep the last one or a BOM. */
function keyOf(path: string, text: string): string {
  const plain = text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
  return `${path} ${Bun.hash(plain.trimEnd())}`;
}
