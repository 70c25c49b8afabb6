// What stands for a secret: `[secret:DB_PASSWORD:3f9a1c]`.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PRIVATE_DIRECTORY_MODE, PRIVATE_FILE_MODE } from "../atomic-write.ts";
import { tryOr, UserError } from "../errors.ts";

/** Sessions of 0.1.0 hold the second form, which a model may still copy. */
export const PLACEHOLDER = /\[secret:[\w.-]{1,99}:([\da-f]{6})\]|\[credential masked\]/g;

export function placeholderRefusal(placeholder: string): UserError {
  return new UserError(
    `Nothing was done. ${placeholder} stands for a secret that you cannot see. ` +
      "Only edit and write accept it, in the file that holds the secret; read that file again if it has changed. " +
      "Elsewhere, refer to the variable or the file (`$NAME`, `. ./.env`, `cp`), or ask the user.",
  );
}

/** Ids are keyed, since a plain hash would let its reader test guesses at a password. */
export function secretId(value: string, key: string): string {
  return new Bun.CryptoHasher("sha256", key).update(value).digest("hex").slice(0, 6);
}

export function loadIdKey(agentDir: string): string {
  const path = join(agentDir, "placeholder.key");
  const fresh = crypto.randomUUID();
  tryOr(() => mkdirSync(agentDir, { recursive: true, mode: PRIVATE_DIRECTORY_MODE }));
  tryOr(() => writeFileSync(path, fresh, { flag: "wx", mode: PRIVATE_FILE_MODE }));
  // In a folder that cannot be written, ids last as long as the process.
  return tryOr(() => readFileSync(path, "utf8")) || fresh;
}
