import { readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { errorCode, messageOf, UserError } from "../../../platform/errors.ts";
import { statusOf } from "../../../platform/paths.ts";

export interface DirectoryEntry {
  path: string;
  isDirectory: boolean;
}

/** The file at `path`, or at one of the other letter cases that people give such a name. */
export function findFile(path: string): string | undefined {
  const name = basename(path);
  const lower = name.toLowerCase();
  const spellings = [name, name.toUpperCase(), lower, name.charAt(0) + lower.slice(1)];
  return spellings.map((each) => join(dirname(path), each)).find((each) => statusOf(each)?.isFile());
}

/** A folder's files and folders by name, without hidden ones or node_modules. */
export function childrenOf(folder: string): DirectoryEntry[] {
  const children = readFolder(folder).filter((name) => !name.startsWith(".") && name !== "node_modules");
  return children.sort().flatMap((name) => {
    const path = join(folder, name);
    const status = statusOf(path);
    return status?.isFile() || status?.isDirectory() ? [{ path, isDirectory: status.isDirectory() }] : [];
  });
}

function readFolder(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (error) {
    throw new UserError(`${folder} cannot be listed (${errorCode(error) ?? messageOf(error)}). Check its permissions.`);
  }
}
