import { copyFileSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { $ } from "bun";
import { archiveName, programName } from "../../src/platform/release/release-files.ts";
import { compile } from "../build/compile.ts";
import { ROOT } from "../build/root.ts";
import type { Target } from "../build/targets.ts";
import { withoutSignature } from "./mach-o.ts";
import { thirdPartyNotices } from "./notices.ts";
import { targetPrograms } from "./target-programs.ts";

/** Compiles for `target`, on any system, and packs the binary with its licences into `releaseFolder`. */
export async function buildArchive(target: Target, releaseFolder: string): Promise<void> {
  const { bun, ripgrep } = await targetPrograms(target);
  const contents = mkdtempSync(join(tmpdir(), "atomic-archive-"));
  try {
    const outfile = join(contents, programName(target));
    const graph = await compile({
      outfile,
      target: `bun-${target}`,
      targetName: target,
      executablePath: bun,
      ripgrep,
    });
    if (target === "darwin-x64") writeFileSync(outfile, withoutSignature(readFileSync(outfile)));
    copyFileSync(join(ROOT, "LICENSE"), join(contents, "LICENSE"));
    await Bun.write(join(contents, "THIRD-PARTY-NOTICES.txt"), thirdPartyNotices(graph));
    // Bun.Archive cannot mark a file as executable. The owner is root, since that is who keeps owners when unpacking.
    const archive = join(releaseFolder, archiveName(target));
    await $`tar --owner=0 --group=0 -czf ${archive} -C ${contents} ${readdirSync(contents)}`;
  } finally {
    rmSync(contents, { recursive: true, force: true });
  }
}
