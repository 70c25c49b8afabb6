#!/usr/bin/env node
// What a package install puts on PATH. It runs the sources with the Bun that the package depends on.

import { spawn } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { constants } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));

/** Bun's install script moves the program out of its platform package; where scripts are blocked, it stays there. */
function findBun() {
  const manifest = createRequire(import.meta.url).resolve("bun/package.json");
  const searched = createRequire(manifest).resolve.paths("bun") ?? [];
  const program = process.platform === "win32" ? "bun.exe" : "bun";
  const candidates = Object.keys(JSON.parse(readFileSync(manifest, "utf8")).optionalDependencies).flatMap((name) =>
    searched.map((directory) => join(directory, name, "bin", program)),
  );
  // What a blocked script leaves behind is a tiny stub.
  const isProgram = (path) => (statSync(path, { throwIfNoEntry: false })?.size ?? 0) > 1_000_000;
  return [join(dirname(manifest), "bin/bun.exe"), ...candidates].find(isProgram);
}

const bun = findBun();
if (!bun) {
  console.error("atomic: the Bun runtime was not installed. Install atomic again, with optional dependencies allowed.");
  process.exit(1);
}

// These flags keep the working directory's .env and bunfig.toml from running before the trust check.
const flags = ["--no-env-file", `--config=${join(root, "bunfig.toml")}`];
const child = spawn(bun, [...flags, join(root, "src/cli/main.ts"), ...process.argv.slice(2)], { stdio: "inherit" });

// The terminal sends these to the whole process group, so the child has had them already.
for (const signal of ["SIGINT", "SIGHUP"]) process.on(signal, () => {});
process.on("SIGTERM", () => child.kill("SIGTERM"));
child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
