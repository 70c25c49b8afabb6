import type { Dirent } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { isDirectory, resolvePath } from "../../../platform/paths.ts";

/** The paths that continue `typed`, spelled as it is: folders first, each with a closing slash. */
export async function completePath(typed: string, cwd: string): Promise<string[]> {
  if (typed === "~" || typed === "..") return [`${typed}/`];
  const folder = typed.slice(0, Math.max(typed.lastIndexOf("/"), typed.lastIndexOf("\\")) + 1);
  const start = typed.slice(folder.length).toLowerCase();
  const directory = resolvePath(folder, cwd);
  const entries = await readdir(directory, { withFileTypes: true }).catch((): Dirent[] => []);
  const names = entries
    .filter(({ name }) => name.toLowerCase().startsWith(start) && (start !== "" || !name.startsWith(".")))
    .map((entry) => {
      const isFolder = entry.isSymbolicLink() ? isDirectory(join(directory, entry.name)) : entry.isDirectory();
      return folder + entry.name + (isFolder ? "/" : "");
    });
  return names.sort().sort((a, b) => Number(b.endsWith("/")) - Number(a.endsWith("/")));
}
