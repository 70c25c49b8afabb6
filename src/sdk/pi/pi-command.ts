// Packages start `pi` as a child process. On a machine without pi, that has to be us.

import { mkdirSync } from "node:fs";
import { devNull } from "node:os";
import { delimiter, join } from "node:path";
import { PRIVATE_DIRECTORY_MODE, replaceFile } from "../../platform/atomic-write.ts";
import { readTextFile } from "../../platform/text-file.ts";
import { PRODUCT_ROOT } from "../../runtime/resources/product-root.ts";

/** From source, Bun must not obey the files of the folder that it starts in. */
const BUN_FLAGS = [
  "--no-env-file",
  `--config=${devNull}`,
  `--tsconfig-override=${join(PRODUCT_ROOT, "tsconfig.json")}`,
];

export function providePiCommand(agentDir: string): void {
  if (Bun.which("pi", { PATH: process.env.PATH })) return;
  const source = Bun.isStandaloneExecutable ? [] : [...BUN_FLAGS, join(PRODUCT_ROOT, "src/cli/main.ts"), "--"];
  const command = [process.execPath, ...source];
  const [name, script] =
    process.platform === "win32"
      ? ["pi.cmd", `@${command.map((word) => `"${word}"`).join(" ")} %*\r\n`]
      : ["pi", `#!/bin/sh\nexec ${command.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ")} "$@"\n`];
  const folder = join(agentDir, "cache", "bin", Bun.hash(script).toString(36));
  try {
    mkdirSync(folder, { recursive: true, mode: PRIVATE_DIRECTORY_MODE });
    if (readTextFile(join(folder, name)) !== script) replaceFile(join(folder, name), script, 0o700);
    process.env.PATH = [process.env.PATH, folder].filter(Boolean).join(delimiter);
  } catch {
    // A read-only home must not stop the extensions that start no child.
  }
}
