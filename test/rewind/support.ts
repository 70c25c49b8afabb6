import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";

export function git(cwd: string, ...args: string[]): string {
  const identity = [
    "-c",
    "user.name=Test",
    "-c",
    "user.email=test@example.com",
    "-c",
    "commit.gpgsign=false",
    "-c",
    "maintenance.auto=false",
  ];
  const { exitCode, stdout, stderr } = Bun.spawnSync(["git", ...identity, ...args], { cwd });
  if (exitCode !== 0) throw new Error(stderr.toString());
  return stdout.toString();
}

/** Every file and link below `root`, with its mode and bytes. Links are not followed. */
export function treeOf(root: string, { times = false } = {}, folder = ""): Record<string, string> {
  const entries = readdirSync(join(root, folder)).flatMap((name) => {
    const path = join(folder, name);
    const status = lstatSync(join(root, path));
    if (status.isDirectory()) return name === ".git" ? [] : Object.entries(treeOf(root, { times }, path));
    const content = status.isSymbolicLink()
      ? `-> ${readlinkSync(join(root, path))}`
      : readFileSync(join(root, path), "latin1");
    return [[path, `${status.mode.toString(8)} ${times ? status.ctimeMs : ""} ${content}`]];
  });
  return Object.fromEntries(entries);
}

/** The folders in which a report says that files were saved. */
export function savedIn(report: string): string[] {
  return report.match(/\/[^\s"\\]+undone\/[\w.-]+/g) ?? [];
}
