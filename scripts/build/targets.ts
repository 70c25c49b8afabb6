/** Each system that a release has an archive for, and how the npm packages of its Bun and its ripgrep end. */
export const TARGETS = {
  "linux-x64": { bun: "linux-x64", ripgrep: "linux-x64" },
  "linux-arm64": { bun: "linux-aarch64", ripgrep: "linux-arm64" },
  // Ripgrep's Linux builds are static, so musl shares them.
  "linux-x64-musl": { bun: "linux-x64-musl", ripgrep: "linux-x64" },
  "linux-arm64-musl": { bun: "linux-aarch64-musl", ripgrep: "linux-arm64" },
  "darwin-x64": { bun: "darwin-x64", ripgrep: "darwin-x64" },
  "darwin-arm64": { bun: "darwin-aarch64", ripgrep: "darwin-arm64" },
  "windows-x64": { bun: "windows-x64", ripgrep: "win32-x64" },
} as const;

export type Target = keyof typeof TARGETS;

export function isTarget(name: string): name is Target {
  return Object.hasOwn(TARGETS, name);
}

/** This machine, named as a target is. */
export function hostTargetName(): string {
  const system = process.platform === "win32" ? "windows" : process.platform;
  const isMusl = system === "linux" && !JSON.stringify(process.report.getReport()).includes("glibcVersionRuntime");
  return `${system}-${process.arch}${isMusl ? "-musl" : ""}`;
}
