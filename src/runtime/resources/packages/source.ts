// Where a package comes from.

import { UserError } from "../../../platform/errors.ts";
import { resolvePath } from "../../../platform/paths.ts";

export interface NpmSource {
  kind: "npm";
  name: string;
  /** An exact version, a range or a tag. */
  version?: string;
}

export interface GitSource {
  kind: "git";
  /** What git clones. It never starts with "-", and neither does `ref`. */
  url: string;
  host: string;
  path: string;
  ref?: string;
}

export type RemoteSource = NpmSource | GitSource;
export type PackageSource = RemoteSource | { kind: "local"; path: string };

const NPM_SOURCE = /^npm:(?<name>(?:@\w[\w.-]*\/)?\w[\w.-]*)(?:@(?<version>[\w^~<>=*][\w.+^~<>=*| -]*))?$/i;
const GIT_URL =
  /^(?<origin>(?:https?|ssh|git):\/\/(?:\w[^@/\s]*@)?(?<host>\w[\w.-]*)(?::(?<port>\d+))?\/)(?<rest>.+)$/i;
const GIT_SCP = /^(?<origin>\w[\w.-]*@(?<host>\w[\w.-]*):)(?<rest>.+)$/;
const GIT_PATH = /^(?<path>[^@#]+?)\/?(?:[@#](?<ref>\w[\w./+@-]*))?$/;
const PATH_SEGMENT = /^[\w~.][\w.~+-]*$/;
const EXACT_VERSION = /^[=v]?\d+\.\d+\.\d+(?:[-+][\w.+-]+)?$/;

/** Whether a source, as written, names something other than a path. */
export function isRemote(written: string): boolean {
  return /^\s*(npm:|git:|(https?|ssh):\/\/)/i.test(written);
}

/** `baseDir` is where a relative path starts. */
export function parsePackageSource(written: string, baseDir: string): PackageSource {
  const text = written.trim();
  if (/^npm:/i.test(text)) return parseNpm(text);
  if (/^(https?|ssh|git):\/\//i.test(text)) return parseGit(text, text);
  if (/^git:/i.test(text)) return parseGit(text, text.slice("git:".length));
  if (text === "") throw new UserError("A package source is empty. Give npm:name, git:host/path, a URL or a path.");
  return { kind: "local", path: resolvePath(text, baseDir) };
}

function parseNpm(text: string): PackageSource {
  const { name, version } = NPM_SOURCE.exec(text)?.groups ?? {};
  if (name) return { kind: "npm", name, ...(version && { version }) };
  throw new UserError(`"${text}" is not an npm source. Write npm:name, or npm:@scope/name@1.2.3.`);
}

function parseGit(text: string, address: string): PackageSource {
  const match = GIT_URL.exec(address) ?? GIT_SCP.exec(address) ?? GIT_URL.exec(`https://${address}`);
  const { origin, host, port, rest = "" } = match?.groups ?? {};
  const { path = "", ref } = GIT_PATH.exec(rest)?.groups ?? {};
  const folder = path.replace(/\.git$/, "");
  const isSafe = (segment: string): boolean => PATH_SEGMENT.test(segment) && !/^\.+$|^\.git$/i.test(segment);
  if (!origin || !host || !folder.split("/").every(isSafe)) {
    throw new UserError(`"${text}" is not a git source. Write git:host/user/repo, with @tag or @commit to pin it.`);
  }
  const server = port ? `${host}_${port}` : host;
  return { kind: "git", url: origin + path, host: server.toLowerCase(), path: folder, ...(ref && { ref }) };
}

/** The same for two sources that differ only in version or protocol. */
export function identityOf(source: PackageSource): string {
  if (source.kind === "npm") return `npm:${source.name}`;
  return source.kind === "git" ? `git:${source.host}/${source.path}` : source.path;
}

/** A pinned package stays where it is when the others are updated. */
export function isPinned(source: RemoteSource): boolean {
  return source.kind === "git" ? source.ref !== undefined : EXACT_VERSION.test(source.version ?? "");
}

/** Text that may quote a source, without the password or token that an address in it holds. */
export function withoutCredentials(text: string): string {
  return text.replace(/(https?:\/\/)[^@/\s]+@/gi, "$1");
}
