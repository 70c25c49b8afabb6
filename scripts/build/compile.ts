import { dirname, join } from "node:path";
import { rgPath } from "@vscode/ripgrep";
import { embedRipgrep } from "./embed-ripgrep.ts";
import { inkPlugin } from "./ink.ts";

export interface CompileOptions {
  outfile: string;
}

const root = join(import.meta.dir, "../..");

/** A worker is started by its file name, so each is an entry point of its own. */
const workers = [...new Bun.Glob("{src,plugins}/**/*.worker.ts").scanSync({ cwd: root, absolute: true })];

/** The manual, which the model reads as atomic://docs/<page>.md. */
const assets = ["docs", "examples"].map((folder) => join(root, folder));

/** Writes the binary, and beside it the module graph that the start-up test reads. */
export async function compile({ outfile }: CompileOptions): Promise<void> {
  const { metafile } = await Bun.build({
    entrypoints: [join(root, "src/cli/main.ts"), ...workers],
    naming: { entry: "[name].[ext]" },
    format: "esm",
    bytecode: true,
    splitting: true,
    minify: true,
    metafile: true,
    define: { "process.env.NODE_ENV": '"production"' },
    plugins: [inkPlugin, embedRipgrep(rgPath)],
    // A project's .env or bunfig.toml would otherwise run before any trust check can.
    compile: { outfile, autoloadDotenv: false, autoloadBunfig: false, autoloadPackageJson: true, assets },
  });
  await Bun.write(join(dirname(outfile), "module-graph.json"), JSON.stringify(metafile));
}
