#!/usr/bin/env node
// What a package install puts on PATH. It runs the binary, or until there is one, the sources.

import { createRequire } from "node:module";

// Node loads CommonJS, and its own modules through `require`, several milliseconds sooner.
const require = createRequire(import.meta.url);
const { spawn } = require("node:child_process");
const { closeSync } = require("node:fs");
const { isatty } = require("node:tty");
const { BINARY, claimCompilation, isBinaryCurrent, ours } = require("./binary.cjs");

/** Their answers depend on where the package is, which the binary does not know. */
const SOURCE_SUBCOMMANDS = ["update", "types"];

const args = process.argv.slice(2);
const wantsSource = Boolean(process.env.ATOMIC_FROM_SOURCE) || SOURCE_SUBCOMMANDS.includes(args[0]);

function fail(cause) {
  console.error(`atomic: ${cause}. Install atomic again, with optional dependencies allowed.`);
  process.exit(1);
}

async function runSource() {
  const bun = (await import("./find-bun.js")).findBun() ?? fail("the Bun runtime was not installed");
  // Bun would obey the working directory's .env, bunfig.toml and tsconfig.json, and each can run code before any trust check.
  const flags = ["--no-env-file", `--config=${ours("bunfig.toml")}`, `--tsconfig-override=${ours("tsconfig.json")}`];
  if (!wantsSource && claimCompilation()) {
    const options = { cwd: ours(""), detached: true, stdio: "ignore", windowsHide: true };
    // If Bun cannot start, the run below says so.
    spawn(bun, [...flags, ours("scripts/build/compile-package.ts"), BINARY], options).on("error", () => {});
  }
  // Bun drops a "--" that comes first, so it gets one that is not the user's.
  return spawn(bun, [...flags, ours("src/cli/main.ts"), "--", ...args], { stdio: "inherit" });
}

const child = !wantsSource && isBinaryCurrent() ? spawn(BINARY, args, { stdio: "inherit" }) : await runSource();

// A terminal signals the whole process group, and a second copy would cut the child's clean-up short.
const terminals = [0, 1, 2].filter(isatty);
for (const signal of ["SIGINT", "SIGHUP"]) process.on(signal, () => terminals.length > 0 || child.kill(signal));
process.on("SIGTERM", () => child.kill("SIGTERM"));

child.on("error", ({ message }) => fail(`it could not start (${message})`));
child.on("exit", (code, signal) => {
  // Node aborts if it cannot restore the modes of a terminal that has gone.
  for (const descriptor of terminals) if (!isatty(descriptor)) closeSync(descriptor);
  process.exit(code ?? 128 + require("node:os").constants.signals[signal]);
});
