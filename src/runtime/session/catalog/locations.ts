// Where session files live.

import { type Dirent, readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { tryOr } from "../../../platform/errors.ts";
import { agentDirsToRead, canonicalPath, isInside } from "../../../platform/paths.ts";
import type { SessionHeader } from "../entries.ts";

export interface SessionLocation {
  cwd: string;
  agentDir: string;
  /** One flat folder for every project, in place of a folder for each under the agent directory. */
  sessionDir?: string;
}

export type SessionScope = "project" | "all";

export interface StoredFile {
  path: string;
  bytes: number;
  modifiedMs: number;
}

/** File systems allow 255. */
const MAX_FOLDER_BYTES = 250;
const SHORTENED_FOLDER_CHARS = 56;

export function projectSessionDir(cwd: string, agentDir: string): string {
  const name = resolve(cwd)
    .replace(/^[\\/]/, "")
    .replace(/[\\/:]/g, "-");
  const fits = Buffer.byteLength(name) <= MAX_FOLDER_BYTES;
  const folder = fits
    ? name
    : `${name.slice(-SHORTENED_FOLDER_CHARS).toWellFormed()}-${Bun.SHA256.hash(name, "hex").slice(0, 16)}`;
  return join(agentDir, "sessions", `--${folder}--`);
}

/** The folder that new sessions go in. */
export function homeOf({ cwd, agentDir, sessionDir }: SessionLocation): string {
  return sessionDir === undefined ? projectSessionDir(cwd, agentDir) : resolve(sessionDir);
}

/** Whether it is in another agent's folder, which is read and never written. */
export function isForeignSession(path: string, { agentDir, sessionDir }: SessionLocation): boolean {
  const [, ...others] = agentDirsToRead(agentDir);
  return sessionDir === undefined && others.some((directory) => isInside(join(directory, "sessions"), path));
}

export function fileNameOf({ timestamp, id }: SessionHeader): string {
  // An imported header may hold anything, a path included.
  return `${`${timestamp.replace(/[:.]/g, "-")}_${id}`.replace(/[^\w.-]/g, "-").slice(0, 200)}.jsonl`;
}

/** Newest first. Folders are shared between projects, so `belongsTo` has the last word. */
export function storedFiles(place: SessionLocation, scope: SessionScope): StoredFile[] {
  const files = foldersOf(place, scope).flatMap((folder) =>
    childrenOf(folder).flatMap(({ name }) => {
      const path = join(folder, name);
      const status = name.endsWith(".jsonl") ? statSync(path, { throwIfNoEntry: false }) : undefined;
      return status?.isFile() ? [{ path, bytes: status.size, modifiedMs: status.mtimeMs }] : [];
    }),
  );
  return files.sort((a, b) => b.modifiedMs - a.modifiedMs);
}

export function belongsTo(session: { cwd: string }, { cwd }: SessionLocation): boolean {
  return session.cwd === cwd || session.cwd === "" || canonicalPath(session.cwd) === canonicalPath(cwd);
}

function foldersOf(place: SessionLocation, scope: SessionScope): string[] {
  if (place.sessionDir !== undefined) return [homeOf(place)];
  return agentDirsToRead(place.agentDir).flatMap((agentDir) => {
    if (scope === "project") return [projectSessionDir(place.cwd, agentDir)];
    const root = join(agentDir, "sessions");
    return childrenOf(root).flatMap((child) => (child.isFile() ? [] : [join(root, child.name)]));
  });
}

function childrenOf(folder: string): Dirent[] {
  return tryOr(() => readdirSync(folder, { withFileTypes: true }), []);
}
