// What the `path` of read, search or write refers to.

import { closeSync, openSync, readSync } from "node:fs";
import { tryOr } from "../../platform/errors.ts";
import { statusOf } from "../../platform/paths.ts";
import { exists, resolveToolPath } from "../files/file-path.ts";
import { hasOutline } from "../syntax/outline.ts";
import { resolveInside, schemeOf } from "./scheme-router.ts";
import { type Selector, splitSelector } from "./selector.ts";

export type Address =
  | { kind: "file"; path: string; selector: Selector }
  /** `inner` is what follows the file's name: a member and its selector, or a table and its query. */
  | { kind: "archive" | "sqlite"; path: string; inner: string }
  | { kind: "conflict"; reference: string }
  | { kind: "resource"; url: string; selector: Selector };

const ARCHIVE_ENDING = /\.(zip|jar|tar|tgz|gz)(?=:|$)/gi;
const SQLITE_ENDING = /\.(db3?|sqlite3?)(?=[:?]|$)/gi;
const CONTAINER = new RegExp(`${ARCHIVE_ENDING.source}|${SQLITE_ENDING.source}`, "i");
const SQLITE_SIGNATURE = "SQLite format 3\0";

export function parseAddress(written: string, cwd: string): Address {
  const scheme = schemeOf(written);
  const route = written.slice(`${scheme}://`.length);
  if (scheme === "conflict") return { kind: "conflict", reference: route };
  if (scheme === "local") return localAddress(route, (name) => resolveInside(cwd, name));
  if (scheme === undefined || scheme === "file") return localAddress(written, (name) => resolveToolPath(name, cwd));
  const isWeb = scheme.startsWith("http");
  // A bare number at the end of a web address is its port or a part of its path, as in /wiki/John_3:16.
  const isWholeUrl = (url: string): boolean => isWeb && /:\d+$/.test(url);
  const { name: url, selector } = splitSelector(written, isWholeUrl, (url) => !isWeb && hasOutline(url));
  return { kind: "resource", url, selector };
}

function localAddress(written: string, resolve: (name: string) => string): Address {
  const literal = resolve(written);
  // Most paths are plain, and each is looked at several times a call.
  if (!/[:?]/.test(written) && !CONTAINER.test(written)) return { kind: "file", path: literal, selector: {} };
  const isLiteral = exists(literal);
  const containers = (ending: RegExp): { path: string; inner: string }[] =>
    [...written.matchAll(ending)]
      .map(({ index, 0: { length } }) => ({
        path: resolve(written.slice(0, index + length)),
        inner: written.slice(index + length).replace(/^:/, ""),
      }))
      .filter(({ inner }) => !isLiteral || inner === "");

  const database = containers(SQLITE_ENDING).find(({ path, inner }) => (exists(path) ? isSqlite(path) : inner !== ""));
  if (database) return { kind: "sqlite", ...database };
  const archive = containers(ARCHIVE_ENDING).find(({ path }) => !exists(path) || isFile(path));
  if (archive) return { kind: "archive", ...archive };
  const { name, selector } = splitSelector(
    written,
    (candidate) => exists(resolve(candidate)),
    (candidate) => hasOutline(candidate) || isFile(resolve(candidate)),
  );
  return { kind: "file", path: resolve(name), selector };
}

function isFile(path: string): boolean {
  return statusOf(path)?.isFile() === true;
}

function isSqlite(path: string): boolean {
  const start = Buffer.alloc(SQLITE_SIGNATURE.length);
  const descriptor = isFile(path) ? tryOr(() => openSync(path, "r")) : undefined;
  if (descriptor === undefined) return false;
  tryOr(() => readSync(descriptor, start));
  closeSync(descriptor);
  return start.toString() === SQLITE_SIGNATURE;
}
