// A package holds source, which starts four times as slowly as the binary. So its first run compiles one.

const { existsSync, mkdirSync, readdirSync, statSync, writeFileSync } = require("node:fs");
const { join } = require("node:path");

const ours = (path) => join(__dirname, "..", path);

const BINARY = ours(process.platform === "win32" ? "dist/atomic.exe" : "dist/atomic");

const SOURCE_FOLDERS = ["src", "plugins", "themes", "docs", "examples"];
const RETRY_AFTER_MS = 24 * 60 * 60 * 1000;

/** A checkout's sources change, and `npm run build` compiles them. A package is replaced whole, binary and all. */
const isCheckout = existsSync(ours("build.ts"));

const modifiedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

function isBinaryCurrent() {
  const builtAt = modifiedAt(BINARY);
  if (builtAt === 0 || !isCheckout) return builtAt > 0;
  const isOlder = (path) => modifiedAt(path) <= builtAt;
  const isUnchanged = (folder) =>
    isOlder(folder) &&
    readdirSync(folder, { withFileTypes: true }).every((entry) =>
      (entry.isDirectory() ? isUnchanged : isOlder)(`${folder}/${entry.name}`),
    );
  return isOlder(ours("package.json")) && SOURCE_FOLDERS.map(ours).every(isUnchanged);
}

/** Whether this run should compile the binary. No other run will be told so for a day. */
function claimCompilation() {
  const marker = ours("dist/compile-started");
  if (isCheckout || Date.now() - modifiedAt(marker) < RETRY_AFTER_MS) return false;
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
