import { cpSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { VERSION } from "../../src/platform/product.ts";
import { CHECKSUMS_FILE, VERSION_FILE } from "../../src/platform/release/release-files.ts";
import { ROOT } from "../build/root.ts";
import { isTarget, TARGETS, type Target } from "../build/targets.ts";
import { buildArchive } from "./archive.ts";

/** Fills `folder` with the files to publish, for the named targets or else for all. */
export async function buildRelease(folder: string, names: readonly string[]): Promise<void> {
  const targets = (names.length > 0 ? names : Object.keys(TARGETS)).map(parseTarget);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  for (const target of targets) {
    console.log(`Building ${target}`);
    await buildArchive(target, folder);
  }
  cpSync(join(ROOT, "schemas"), folder, { recursive: true });
  await Bun.write(join(folder, "install.sh"), await installer());
  await Bun.write(join(folder, VERSION_FILE), `${VERSION}\n`);
  await Bun.write(join(folder, CHECKSUMS_FILE), await checksums(folder));
}

function parseTarget(name: string): Target {
  if (isTarget(name)) return name;
  throw new Error(`"${name}" is not a target. Use any of: ${Object.keys(TARGETS).join(", ")}.`);
}

/** A release's copy knows where it came from. */
async function installer(): Promise<string> {
  const quoted = `'${(process.env.ATOMIC_RELEASES_URL ?? "").replaceAll("'", "'\\''")}'`;
  const script = await Bun.file(join(ROOT, "install.sh")).text();
  return script.replace(/^published_at=.*/m, () => `published_at=${quoted}`);
}

async function checksums(folder: string): Promise<string> {
  let listing = "";
  for (const name of readdirSync(folder).sort()) {
    listing += `${Bun.SHA256.hash(await Bun.file(join(folder, name)).bytes(), "hex")}  ${name}\n`;
  }
  return listing;
}
