import { realpathSync, type Stats, statSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join, relative, resolve, sep } from "node:path";
import { envSetting } from "./environment.ts";
import { tryOr } from "./errors.ts";

export const CONFIG_DIR_NAME = ".atomic";
export const LEGACY_CONFIG_DIR_NAME = ".pi";

export function expandHome(path: string): string {
  return path.replace(/^~(?=$|[\\/])/, () => homedir());
}

/** A path as a user writes it, made absolute. */
export function resolvePath(path: string, base: string): string {
  return resolve(base, expandHome(path));
}

/** An absolute path as a user likes to read it. */
export function abbreviateHome(path: string): string {
  return isInside(homedir(), path) ? join("~", relative(homedir(), path)) : path;
}

/** Whether `path` is `directory` or lies below it. Symlinks are not followed. */
export function isInside(directory: string, path: string): boolean {
  const route = relative(directory, path);
  return route !== ".." && !route.startsWith(`..${sep}`) && !isAbsolute(route);
}

/** The real path where it exists, else the absolute one. */
export function canonicalPath(path: string): string {
  return tryOr(() => realpathSync.native(path), resolve(path));
}

/** Follows symlinks. Undefined for whatever cannot be reached, a broken link or a name too long included. */
export function statusOf(path: string): Stats | undefined {
  return tryOr(() => statSync(path, { throwIfNoEntry: false }));
}

export function isDirectory(path: string): boolean {
  return statusOf(path)?.isDirectory() === true;
}

/** `directory`, then each of its parents up to the root. */
export function ancestorsOf(directory: string): string[] {
  const parent = resolve(directory, "..");
  return parent === directory ? [directory] : [directory, ...ancestorsOf(parent)];
}

function standardAgentDir(): string {
  return join(homedir(), CONFIG_DIR_NAME, "agent");
}

/** The user's own configuration folder, and the only one that we write to. */
export function getAgentDir(): string {
  const chosen = envSetting("CODING_AGENT_DIR");
  return chosen ? resolvePath(chosen, process.cwd()) : standardAgentDir();
}

/** The user's folders to read, strongest first. Choosing an agent directory turns pi's off. */
export function agentDirsToRead(agentDir: string): string[] {
  const chosen = agentDir !== standardAgentDir() || envSetting("CODING_AGENT_DIR") !== undefined;
  return chosen ? [agentDir] : [agentDir, join(homedir(), LEGACY_CONFIG_DIR_NAME, "agent")];
}

/** The project folder that we write to. */
export function projectDir(cwd: string): string {
  return join(cwd, CONFIG_DIR_NAME);
}

/** A project's folders to read, strongest first, and only once it is trusted. */
export function projectDirsToRead(cwd: string): string[] {
  return [projectDir(cwd), join(cwd, LEGACY_CONFIG_DIR_NAME)];
}
