export interface Target {
  /** As the archive is named. */
  name: string;
  /** The npm packages that hold this system's Bun and ripgrep. Ripgrep's Linux builds are static, so musl shares them. */
  bun: string;
  ripgrep: string;
}

function target(name: string, bun: string, ripgrep: string): Target {
  return { name, bun: `@oven/bun-${bun}`, ripgrep: `@vscode/ripgrep-${ripgrep}` };
}

export const TARGETS: readonly Target[] = [
  target("linux-x64", "linux-x64", "linux-x64"),
  target("linux-arm64", "linux-aarch64", "linux-arm64"),
  target("linux-x64-musl", "linux-x64-musl", "linux-x64"),
  target("linux-arm64-musl", "linux-aarch64-musl", "linux-arm64"),
  target("darwin-x64", "darwin-x64", "darwin-x64"),
  target("darwin-arm64", "darwin-aarch64", "darwin-arm64"),
  target("windows-x64", "windows-x64", "win32-x64"),
];

/** This machine, named as a target is. */
export function hostTargetName(): string {
  const system = process.platform === "win32" ? "windows" : process.platform;
  const isMusl = system === "linux" && !JSON.stringify(process.report.getReport()).includes("glibcVersionRuntime");
  return `${system}-${process.arch}${isMusl ? "-musl" : ""}`;
}
