// The build replaces this module with one that embeds the target's ripgrep: see scripts/build/embed-ripgrep.ts.

export { rgPath } from "@vscode/ripgrep";
