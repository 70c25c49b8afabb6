import { join } from "node:path";
import { rgPath } from "@vscode/ripgrep";
import type { BuildInfo } from "../../src/platform/release/build-info.ts";
import { packEditorTypes } from "./editor-types.ts";
import { embedHighlighter } from "./embed-highlighter.ts";
import { embedRipgrep } from "./embed-ripgrep.ts";
import { inkPlugin } from "./ink.ts";
import { ROOT } from "./root.ts";
import { hostTargetName } from "./targets.ts";

/** Bun's own compile options pass through. Without the others, the binary is for this machine. */
export interface CompileOptions extends Bun.CompileBuildOptions {
  outfile: string;
  targetName?: string;
  ripgrep?: string;
  /** Compiled inside an installed package, which its package manager updates and whose source is its types. */
  isForPackage?: boolean;
}

/** A worker is started by its file name, so each is an entry point of its own. */
const workers = [...new Bun.Glob("{src,plugins}/**/*.worker.ts").scanSync({ cwd: ROOT, absolute: true })];

/** The manual, which the model reads as atomic://docs/<page>.md. */
const manual = ["docs", "examples"].map((folder) => join(ROOT, folder));

/** Made by scripts/profile.ts. With them, a start touches fewer pages of the binary. */
export const PROFILES = {
  print: join(ROOT, "scripts/build/print.order"),
  terminal: join(ROOT, "scripts/build/terminal.order"),
};

/** Writes the binary, and returns the graph of the modules in it. */
export async function compile({
  targetName = hostTargetName(),
  ripgrep = rgPath,
  isForPackage = false,
  ...options
}: CompileOptions): Promise<Bun.BuildMetafile> {
  const facts: BuildInfo = {
    target: targetName,
    releasesUrl: process.env.ATOMIC_RELEASES_URL,
    versionPingUrl: process.env.ATOMIC_VERSION_PING_URL,
  };
  const assets = isForPackage ? manual : [...manual, await packEditorTypes()];
  const { metafile } = await Bun.build({
    entrypoints: [join(ROOT, "src/cli/main.ts"), ...workers],
    naming: { entry: "[name].[ext]" },
    format: "esm",
    bytecode: true,
    splitting: true,
    minify: true,
    metafile: true,
    define: { "process.env.NODE_ENV": '"production"', BUILD_FACTS: isForPackage ? "undefined" : JSON.stringify(facts) },
    plugins: [inkPlugin, embedHighlighter, embedRipgrep(ripgrep)],
    // A project's .env or bunfig.toml would otherwise run before any trust check can.
    compile: {
      autoloadDotenv: false,
      autoloadBunfig: false,
      autoloadPackageJson: true,
      assets,
      bytecodeOrder: Object.values(PROFILES),
      ...options,
    },
  });
  if (!metafile) throw new Error("Bun gave no module graph");
  return metafile;
}
