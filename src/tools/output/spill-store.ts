// Files for output that is too big for the model's context. Saving is best effort: a failure names no path.

import { appendFileSync, lstatSync, mkdirSync, readdirSync, rmdirSync, rmSync, utimesSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { PRIVATE_DIRECTORY_MODE, PRIVATE_FILE_MODE } from "../../platform/atomic-write.ts";
import { tryOr } from "../../platform/errors.ts";
import { APP_NAME } from "../../platform/product.ts";
import { readTextFile } from "../../platform/text-file.ts";

export const MAX_SPILL_BYTES = 64 * 1024 ** 2;
const IDLE_LIMIT_MS = 30 * 24 * 3_600_000;
/** Lists the files that atomic made in a folder. The folder may be among the user's own, so only these are ever removed. */
const MANIFEST = `.${APP_NAME}-files`;

export class SpillStore {
  /** Each is `<root>/<session>`. */
  private readonly temporary: string;
  private readonly lasting: string | undefined;
  private readonly reaped = new Set<string>();

  /** `sessionDir` is the folder of the session's file; leave it out for a session that is not saved. */
  constructor(sessionId: string, sessionDir?: string) {
    this.temporary = join(ownTemporaryRoot(), safeName(sessionId));
    this.lasting = sessionDir && join(sessionDir, "tool-results", safeName(sessionId));
  }

  /** Keeps a whole result beside the session, and returns where. */
  save(label: string, contents: string | Uint8Array, extension = "txt"): string | undefined {
    const saveIn = (directory?: string): string | undefined =>
      directory && tryOr(() => this.create(directory, `${label}.${extension}`, contents)?.path);
    return saveIn(this.lasting) || saveIn(this.temporary);
  }

  /** Starts a command's log in the temporary directory. */
  openLog(start: string): SpillFile | undefined {
    return tryOr(() => this.create(this.temporary, "shell.log", start));
  }

  private create(directory: string, name: string, contents: string | Uint8Array): SpillFile | undefined {
    if (!ensureOwnDirectory(dirname(directory)) || !ensureOwnDirectory(directory)) return undefined;
    utimesSync(directory, new Date(), new Date());
    const unique = `${crypto.randomUUID().slice(0, 8)}-${safeName(name)}`;
    appendFileSync(join(directory, MANIFEST), `${unique}\n`, { mode: PRIVATE_FILE_MODE });
    if (!this.reaped.has(directory)) tryOr(() => reapIdle(dirname(directory)));
    this.reaped.add(directory);
    const file = new SpillFile(join(directory, unique));
    file.append(contents);
    return file;
  }
}

export class SpillFile {
  private room = MAX_SPILL_BYTES;

  /** The path is undefined once a write has failed. */
  constructor(public path: string | undefined) {}

  append(contents: string | Uint8Array): void {
    const { path } = this;
    if (!path || this.room === 0) return;
    const bytes = Buffer.from(contents).subarray(0, this.room);
    this.room -= bytes.length;
    try {
      appendFileSync(path, bytes, { mode: PRIVATE_FILE_MODE });
    } catch {
      this.path = undefined;
      tryOr(() => rmSync(path));
    }
  }
}

function safeName(name: string): string {
  return name.replace(/[^\w.-]|^\./g, "_").slice(-80);
}

export function ownTemporaryRoot(): string {
  return join(tmpdir(), `${APP_NAME}-${process.getuid?.() ?? "user"}`);
}

/** In a shared temporary directory, another user could have put a link or a folder of their own in our place. */
export function ensureOwnDirectory(directory: string): boolean {
  mkdirSync(directory, { recursive: true, mode: PRIVATE_DIRECTORY_MODE });
  const status = lstatSync(directory);
  return status.isDirectory() && status.uid === (process.getuid?.() ?? status.uid);
}

function reapIdle(root: string): void {
  for (const name of readdirSync(root)) {
    const directory = join(root, name);
    const status = lstatSync(directory, { throwIfNoEntry: false });
    if (!status?.isDirectory() || Date.now() - status.mtimeMs <= IDLE_LIMIT_MS) continue;
    const listed = readTextFile(join(directory, MANIFEST));
    if (listed === undefined) continue;
    const ours = new Set([MANIFEST, ...listed.split("\n")]);
    const files = readdirSync(directory);
    for (const file of files) if (ours.has(file)) rmSync(join(directory, file), { force: true });
    if (files.every((file) => ours.has(file))) rmdirSync(directory);
  }
}
