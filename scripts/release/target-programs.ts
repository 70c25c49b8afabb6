import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { $ } from "bun";
import * as z from "zod";
import { ROOT } from "../build/root.ts";
import { TARGETS, type Target } from "../build/targets.ts";

const CACHE = join(ROOT, ".cache/targets");

const lockfile = z.object({ packages: z.record(z.string(), z.unknown()) });
const lockedEntry = z.object({ version: z.string(), integrity: z.string() });

/** The Bun and the ripgrep of another system. */
export async function targetPrograms(target: Target): Promise<{ bun: string; ripgrep: string }> {
  const extension = target.startsWith("windows") ? ".exe" : "";
  return {
    bun: join(await lockedPackage(`@oven/bun-${TARGETS[target].bun}`), `bin/bun${extension}`),
    ripgrep: join(await lockedPackage(`@vscode/ripgrep-${TARGETS[target].ripgrep}`), `bin/rg${extension}`),
  };
}

/** The folder of a package that the lockfile names but npm leaves out, downloaded once. */
async function lockedPackage(name: string): Promise<string> {
  const { packages } = lockfile.parse(await Bun.file(join(ROOT, "package-lock.json")).json());
  const { version, integrity } = lockedEntry.parse(packages[`node_modules/${name}`]);
  const folder = join(CACHE, `${name.replace("/", "-")}-${version}`);
  if (existsSync(folder)) return folder;

  mkdirSync(CACHE, { recursive: true });
  const scratch = mkdtempSync(join(CACHE, "download-"));
  try {
    const printed = await $`npm pack ${name}@${version} --loglevel=error --pack-destination ${scratch}`.text();
    const tarball = await Bun.file(join(scratch, printed.trim())).bytes();
    if (`sha512-${Bun.SHA512.hash(tarball, "base64")}` !== integrity) {
      throw new Error(`${name}@${version} is not the package that package-lock.json names`);
    }
    await new Bun.Archive(tarball).extract(scratch);
    renameSync(join(scratch, "package"), folder);
    return folder;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
