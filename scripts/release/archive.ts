import { copyFileSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { $ } from "bun";
import { archiveName, programName } from "../../src/runtime/updates/release-files.ts";
import { compile } from "../build/compile.ts";
import { ROOT } from "../build/root.ts";
import { TARGETS, type Target } from "../build/targets.ts";
import { lockedPackage } from "./locked-package.ts";
import { thirdPartyNotices } from "./notices.ts";

/** Compiles for `target`, on any system, and packs the binary with its licences into `releaseFolder`. */
export async function buildArchive(target: Target, releaseFolder: string): Promise<void> {
  const extension = target.startsWith("windows") ? ".exe" : "";
  const bun = await lockedPackage(`@oven/bun-${TARGETS[target].bun}`);
  const ripgrep = await lockedPackage(`@vscode/ripgrep-${TARGETS[target].ripgrep}`);
  const contents = mkdtempSync(join(tmpdir(), "atomic-archive-"));
  try {
    const graph = await compile({
      outfile: join(contents, programName(target)),
      target: `bun-${target}`,
      targetName: target,
      executablePath: join(bun, `bin/bun${extension}`),
      ripgrep: join(ripgrep, `bin/rg${extension}`),
    });
    copyFileSync(join(ROOT, "LICENSE"), join(contents, "LICENSE"));
    await Bun.write(join(contents, "THIRD-PARTY-NOTICES.txt"), thirdPartyNotices(graph));
    // Bun.Archive cannot mark a file as executable. The owner is root, since that is who keeps owners when unpacking.
    const archive = join(releaseFolder, archiveName(target));
    await $`tar --owner=0 --group=0 -czf ${archive} -C ${contents} ${readdirSync(contents)}`;
  } finally {
    rmSync(contents, { recursive: true, force: true });
  }
}
