import { resolvePath, statusOf } from "../../../platform/paths.ts";
import { CODE_BLOCK } from "./template-arguments.ts";

/** The first part passes over code spans and comments. */
const MENTION = /`[^`\n]*`|<!--[\s\S]*?-->|(?<=^|[\s(*])@((?:\\ |\S)+)/g;

/** The paths of the files that Markdown names with `@`, by name. A word that names none, such as `@types/node`, is text. */
export function mentionedFiles(markdown: string, folder: string): Map<string, string> {
  const files = new Map<string, string>();
  for (const [, word] of markdown.replace(CODE_BLOCK, "").matchAll(MENTION)) {
    if (!word) continue;
    // A `#` may be part of the name, as in `C#/notes.md`, or start that of a heading.
    const names = [word, word.replace(/#[^#]*$/, "")].map((each) =>
      each.replaceAll("\\ ", " ").replace(/[.,;:!?)*]+$/, ""),
    );
    const name = names.find((each) => statusOf(resolvePath(each, folder))?.isFile());
    if (name) files.set(name, resolvePath(name, folder));
  }
  return files;
}
