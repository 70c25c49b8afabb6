import { basename, dirname } from "node:path";

export const RESOURCE_KINDS = ["extensions", "skills", "prompts", "themes", "workflows"] as const;
export type ResourceKind = (typeof RESOURCE_KINDS)[number];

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

export type Provenance = Omit<SourceInfo, "path">;

export function byKind<Value>(make: (kind: ResourceKind) => Value): Record<ResourceKind, Value> {
  return {
    extensions: make("extensions"),
    skills: make("skills"),
    prompts: make("prompts"),
    themes: make("themes"),
    workflows: make("workflows"),
  };
}

const UNTELLING_NAME = /^(index|main|skill|src|lib|dist|build|bundle|extensions?)$/i;

/** What to call a resource in a list: its file, or else the nearest folder whose name says something. */
export function displayNameOf(path: string): string {
  const name = basename(path).replace(/\.([cm]?[jt]sx?|md|json)$/i, "");
  return UNTELLING_NAME.test(name) ? displayNameOf(dirname(path)) : name;
}
