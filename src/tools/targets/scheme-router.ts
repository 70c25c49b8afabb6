// Lets the layers above give `read`, `search` and `write` addresses such as skill://name/file.

import { resolve } from "node:path";
import type { Unsubscribe } from "../../platform/emitter.ts";
import { UserError } from "../../platform/errors.ts";
import { canonicalPath, isInside } from "../../platform/paths.ts";
import { realPathOf } from "../files/file-path.ts";

export type Resource =
  /** A local file or directory, which is then treated like any other. */
  | { kind: "file"; path: string }
  | { kind: "text"; text: string }
  /** An image, a document or text, told apart by content and `mimeType`. */
  | { kind: "bytes"; bytes: Uint8Array; mimeType?: string | undefined };

export interface SchemeHandler {
  /** `url` comes without its selector; `raw` asks for no conversion. Throw a UserError that lists what does exist. */
  read(url: string, request: { signal: AbortSignal; raw: boolean }): Resource | Promise<Resource>;
  /** Without this, the scheme is read-only. */
  write?(url: string, content: string, request: { signal: AbortSignal }): void | Promise<void>;
}

export class SchemeRouter {
  readonly #registrations = new Set<{ scheme: string; handler: SchemeHandler }>();

  /** `scheme` is a bare name, such as "skill". The newest handler of a scheme wins. */
  register(scheme: string, handler: SchemeHandler): Unsubscribe {
    const registration = { scheme: scheme.toLowerCase(), handler };
    this.#registrations.add(registration);
    return () => void this.#registrations.delete(registration);
  }

  handlerFor(url: string): SchemeHandler {
    const handlers = new Map(this.#registrations.values().map(({ scheme, handler }) => [scheme, handler]));
    const found = handlers.get(schemeOf(url) ?? "");
    if (found) return found;
    const known = ["local", ...handlers.keys()].join(", ");
    throw new UserError(`Nothing handles ${schemeOf(url)}:// here. Use a file path, or one of: ${known}.`);
  }
}

/** Two letters at least, since `C://dir` is a Windows path. */
export function schemeOf(address: string): string | undefined {
  return /^([a-z][a-z\d+.-]+):\/\//i.exec(address)?.[1]?.toLowerCase();
}

/** `route` below `root`, for a scheme that serves a folder. It may not lead out, by `..` or through a symlink. */
export function resolveInside(root: string, route: string): string {
  const path = resolve(root, route);
  if (isInside(canonicalPath(root), realPathOf(path))) return path;
  throw new UserError(`${route} leads outside ${root}. Name a file inside it.`);
}
