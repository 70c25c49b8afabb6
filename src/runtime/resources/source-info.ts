import { basename, dirname } from "node:path";

/** A plugin may add kinds, whose files are modules. */
export const CORE_KINDS: readonly string[] = ["extensions", "skills", "prompts", "themes"];

/** The list for one kind in a settings file, a package's item or a manifest. Only the core's have been checked. */
export function listIn(lists: Record<string, unknown>, kind: string): string[] | undefined {
  return lists[kind] === undefined ? undefined : [lists[kind]].flat().filter((item) => typeof item === "string");
}

/** A resource's file, and how it came to be loaded. */
export interface SourceInfo {
  path: string;
  /** A package's source as written; else "auto" (a standard folder), "local" (settings), "cli", "inline" or "builtin". */
  source: string;
  /** "temporary" is for this run only. */
  scope: "user" | "project" | "temporary";
  origin: "top-level" | "package";
  baseDir?: string;
}

const UNTELLING_NAME = /^(index|main|skill|src|lib|dist|build|bundle|extensions?)$/i;

/** What to call a resource in a list: its file, or else the nearest folder whose name says something. */
export function displayNameOf(path: string): string {
  const name = basename(path).replace(/\.([cm]?[jt]sx?|md|json)$/i, "");
  return UNTELLING_NAME.test(name) ? displayNameOf(dirname(path)) : name;
}
