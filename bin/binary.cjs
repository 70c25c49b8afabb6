// A package holds source, which starts four times as slowly as the binary. So its first run compiles one.

const { spawnSync } = require("node:child_process");
const { existsSync, mkdirSync, statSync, writeFileSync } = require("node:fs");
const { join } = require("node:path");

const ours = (path) => join(__dirname, "..", path);

const BINARY = ours(process.platform === "win32" ? "dist/atomic.exe" : "dist/atomic");

const SOURCES = ["package.json", "src", "plugins", "themes", "docs", "examples"];
const RETRY_AFTER_MS = 24 * 60 * 60 * 1000;

/** A checkout's sources change, and `npm run build` compiles them. A package is replaced whole, binary and all. */
const isCheckout = existsSync(ours("build.ts"));

function isBinaryCurrent() {
  if (!existsSync(BINARY)) return false;
  if (!isCheckout) return true;
  // `find` takes half of the time that Node would. Windows has none, so a checkout there runs from source.
  if (process.platform === "win32") return false;
  const { status, stdout } = spawnSync("find", [...SOURCES.map(ours), "-newer", BINARY]);
  return status === 0 && stdout.length === 0;
}

/** Whether this run should compile the binary. No other run will be told so for a day. */
function claimCompilation() {
  const marker = ours("dist/compile-started");
  const startedAt = statSync(marker, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (isCheckout || Date.now() - startedAt < RETRY_AFTER_MS) return false;
  try {
    mkdirSync(ours("dist"), { recursive: true });
    writeFileSync(marker, "");
    return true;
  } catch {
    // The package belongs to another user, and goes on running from source.
    return false;
  }
}

module.exports = { BINARY, claimCompilation, isBinaryCurrent, ours };
