// A terminal reports a file that is dropped on it by pasting its path, quoted or escaped as for a shell.

import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { expandHome } from "../../platform/paths.ts";

const LONGEST_DROP = 8_192;
const IMAGE_NAME = /\.(png|jpe?g|gif|webp|bmp)$/i;
const SHELL_WORD = process.platform === "win32" ? /"[^"]*"|\S+/g : /(?:'[^']*'|"[^"]*"|\\.|[^ \n\t'"\\])+/g;

/** The image files that a paste names, if it is nothing but their paths. */
export function droppedImages(pasted: string): string[] {
  const text = pasted.trim();
  if (text.length > LONGEST_DROP) return [];
  const readings = [[text], (text.match(SHELL_WORD) ?? []).map(unquote)].map((words) => words.map(toPath));
  return readings.find((paths) => paths.every(isImageFile)) ?? [];
}

function unquote(word: string): string {
  if (process.platform === "win32") return word.replaceAll('"', "");
  return word.replace(/'([^']*)'|"([^"]*)"|\\(.)/g, "$1$2$3");
}

function toPath(word: string): string {
  const url = word.startsWith("file://") ? URL.parse(word) : null;
  return url?.host === "" && !/%2f/i.test(word) ? Bun.fileURLToPath(url) : expandHome(word);
}

function isImageFile(path: string): boolean {
  return isAbsolute(path) && IMAGE_NAME.test(path) && existsSync(path);
}
