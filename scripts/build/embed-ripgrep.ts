import type { BunPlugin } from "bun";

/** Embeds the ripgrep executable at `executable`, which a cross-build takes from its target's package. */
export function embedRipgrep(executable: string): BunPlugin {
  return {
    name: "embed-ripgrep",
    setup(build) {
      build.onLoad({ filter: /[\\/]tools[\\/]search[\\/]ripgrep-path\.ts$/ }, () => ({
        contents: `import path from ${JSON.stringify(executable)} with { type: "file" }; export const rgPath = path;`,
        loader: "js",
      }));
    },
  };
}
