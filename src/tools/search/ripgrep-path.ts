// The build replaces this module with one that embeds the target's ripgrep: see scripts/build/embed-ripgrep.ts.

function packagedRipgrep(): string | undefined {
  try {
    return (require("@vscode/ripgrep") as typeof import("@vscode/ripgrep")).rgPath;
  } catch {
    // It has no build for some systems that Bun runs on, such as Android.
    return undefined;
  }
}

export const rgPath = packagedRipgrep() ?? "rg";
