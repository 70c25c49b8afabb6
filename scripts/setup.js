// Installs the dependencies if they are missing or older than the lockfile. Runs on Node, since Bun is one of them.

import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const modifiedAt = (path) => statSync(`${root}/${path}`, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (modifiedAt("node_modules/.package-lock.json") < modifiedAt("package-lock.json")) {
  // Progress goes to stderr, so that `npm start -s -- -p ...` prints only the answer.
  const { status } = spawnSync("npm ci --loglevel=error", { cwd: root, shell: true, stdio: ["ignore", 2, 2] });
  process.exit(status ?? 1);
}
