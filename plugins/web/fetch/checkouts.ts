import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { APP_NAME } from "atomic-agent/internal";

/** The repositories that a session and its children have cloned. They are removed when the process ends. */
export class Checkouts {
  readonly #directories = new Map<string, Promise<string>>();
  #root: string | undefined;

  /** The directory that holds `key`, which `fill` makes the first time. */
  obtain(key: string, fill: (directory: string) => Promise<void>): Promise<string> {
    const known = this.#directories.get(key);
    if (known) return known;
    const directory = mkdtempSync(join(this.#ensureRoot(), `${key.replace(/[^\w.-]+/g, "-").slice(-60)}-`));
    const filled = fill(directory).then(() => directory);
    this.#directories.set(key, filled);
    filled.catch(() => {
      this.#directories.delete(key);
      remove(directory);
    });
    return filled;
  }

  #ensureRoot(): string {
    if (this.#root) return this.#root;
    const root = mkdtempSync(join(tmpdir(), `${APP_NAME}-clones-`));
    process.once("exit", () => remove(root));
    this.#root = root;
    return root;
  }
}

function remove(directory: string): void {
  rmSync(directory, { recursive: true, force: true, maxRetries: 3 });
}
