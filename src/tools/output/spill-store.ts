// Files for output that is too big for the model's context. Saving is best effort: a failure names no path.

import {
  appendFileSync,
  closeSync,
  existsSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  rmdirSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { PRIVATE_DIRECTORY_MODE, PRIVATE_FILE_MODE } from "../../platform/atomic-write.ts";
import { APP_NAME } from "../../platform/product.ts";

export const MAX_SPILL_BYTES = 64 * 1024 ** 2;
const IDLE_LIMIT_MS = 30 * 24 * 3_600_000;
/** Lists the files that atomic made in a folder. The folder may be among the user's own, so only these are ever removed. */
const MANIFEST = `.${APP_NAME}-files`;

export class SpillStore {
  /** Each is `<root>/<session>`. */
  readonly #temporary: string;
  readonly #lasting: string | undefined;
  readonly #reaped = new Set<string>();

  /** `sessionDir` is the folder of the session's file; leave it out for a session that is not saved. */
  constructor(sessionId: string, sessionDir?: string) {
    const name = safeName(sessionId);
    this.#temporary = join(ownTemporaryRoot(), name);
    this.#lasting = sessionDir ? join(sessionDir, "tool-results", name) : undefined;
  }

  /** Keeps a whole result beside the session, and returns where. */
  save(label: string, contents: string | Uint8Array, extension = "txt"): string | undefined {
    const name = `${label}.${extension}`;
    const file = this.#create(this.#lasting, name) ?? this.#create(this.#temporary, name);
    file?.append(contents);
    return file?.close();
  }

  /** Starts a log in the temporary directory. */
  openLog(label: string): SpillFile | undefined {
    return this.#create(this.#temporary, `${label}.log`);
  }

  #create(directory: string | undefined, name: string): SpillFile | undefined {
    if (!directory) return undefined;
    try {
      if (!ensureOwnDirectory(dirname(directory)) || !ensureOwnDirectory(directory)) return undefined;
      utimesSync(directory, new Date(), new Date());
      const unique = `${crypto.randomUUID().slice(0, 8)}-${safeName(name)}`;
      appendFileSync(join(directory, MANIFEST), `${unique}\n`, { mode: PRIVATE_FILE_MODE });
      const file = new SpillFile(join(directory, unique));
      if (!this.#reaped.has(directory)) reapIdle(dirname(directory));
      this.#reaped.add(directory);
      return file;
    } catch {
      return undefined;
    }
  }
}

export class SpillFile {
  readonly #path: string;
  readonly #descriptor: number;
  #room = MAX_SPILL_BYTES;
  #failed = false;

  constructor(path: string) {
    this.#path = path;
    this.#descriptor = openSync(path, "wx", PRIVATE_FILE_MODE);
  }

  get isFull(): boolean {
    return this.#room === 0 || this.#failed;
  }

  append(contents: string | Uint8Array): void {
    if (this.isFull) return;
    const bytes = Buffer.from(contents).subarray(0, this.#room);
    this.#room -= bytes.length;
    try {
      writeFileSync(this.#descriptor, bytes);
    } catch {
      this.#failed = true;
    }
  }

  /** The file's path, unless it could not be written. */
  close(): string | undefined {
    closeSync(this.#descriptor);
    if (!this.#failed) return this.#path;
    rmSync(this.#path, { force: true });
    return undefined;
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
    const manifest = join(directory, MANIFEST);
    if (!existsSync(manifest)) continue;
    const ours = new Set([MANIFEST, ...readFileSync(manifest, "utf8").split("\n")]);
    const files = readdirSync(directory);
    for (const file of files) if (ours.has(file)) rmSync(join(directory, file), { force: true });
    if (files.every((file) => ours.has(file))) rmdirSync(directory);
  }
}
