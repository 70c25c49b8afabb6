#!/usr/bin/env node
// What a package install puts on PATH. It runs the sources with the Bun that the package depends on.

import { spawn } from "node:child_process";
import { closeSync } from "node:fs";
import { constants } from "node:os";
import { isatty } from "node:tty";
import { fileURLToPath } from "node:url";
import { findBun } from "./find-bun.js";

const ours = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

function fail(cause) {
  console.error(`atomic: ${cause}. Install atomic again, with optional dependencies allowed.`);
  process.exit(1);
}

const bun = findBun() ?? fail("the Bun runtime was not installed");

// Bun would obey the working directory's .env, bunfig.toml and tsconfig.json, and each can run code before any trust check.
const flags = ["--no-env-file", `--config=${ours("bunfig.toml")}`, `--tsconfig-override=${ours("tsconfig.json")}`];
// Bun drops a "--" that comes first, so it gets one that is not the user's.
const child = spawn(bun, [...flags, ours("src/cli/main.ts"), "--", ...process.argv.slice(2)], { stdio: "inherit" });

// A terminal signals the whole process group, and a second copy would cut the child's clean-up short.
const terminals = [0, 1, 2].filter(isatty);
for (const signal of ["SIGINT", "SIGHUP"]) process.on(signal, () => terminals.length > 0 || child.kill(signal));
process.on("SIGTERM", () => child.kill("SIGTERM"));

child.on("error", ({ message }) => fail(`the Bun runtime could not start (${message})`));
child.on("exit", (code, signal) => {
  // Node aborts if it cannot restore the modes of a terminal that has gone.
  for (const descriptor of terminals) if (!isatty(descriptor)) closeSync(descriptor);
  process.exit(code ?? 128 + constants.signals[signal]);
});
