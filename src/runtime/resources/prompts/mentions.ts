import { resolvePath, statusOf } from "../../../platform/paths.ts";
import { CODE_BLOCK } from "./template-arguments.ts";

/** The first part passes over code spans and comments. */
const MENTION = /`[^`\n]*`|<!--[\s\S]*?-->|(?<=^|[\s(*])@((?:\\ |[^\s#])+)/g;

/** The paths of the files that Markdown names with `@`, by name. A word that names none, such as `@types/node`, is text. */
export function mentionedFiles(markdown: string, folder: string): Map<string, string> {
  const names = markdown
    .replace(CODE_BLOCK, "")
    .matchAll(MENTION)
    .flatMap(([, word]) => (word ? [word.replaceAll("\\ ", " ").replace(/[.,;:!?)*]+$/, "")] : []));
  return new Map(
    names.map((name) => [name, resolvePath(name, folder)] as const).filter(([, path]) => statusOf(path)?.isFile()),
  );
}
