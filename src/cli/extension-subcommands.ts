// Finds the subcommands that extensions declare. Their files are imported, but no factory runs.

import "./configure-zod.ts";
import { getAgentDir } from "../platform/paths.ts";
import { settingsWithSavedTrust } from "../runtime/config/trust.ts";
import type { Subcommand } from "../runtime/extensions/api/contributions.ts";
import { importExtension } from "../runtime/extensions/loading/load-extension.ts";
import type { ExtensionModule, ExtensionSource } from "../runtime/extensions/source.ts";
import { DefaultResourceLoader } from "../runtime/resources/resource-loader.ts";
import { bundledPlugins } from "../sdk/bundled-plugins.ts";
import { provideModules } from "../sdk/services.ts";
import { divertStdout } from "./modes/output.ts";

/** The bundled plugins' come first, so that finding one of them imports nothing of the user's. */
export async function* extensionSubcommands(words: readonly string[]): AsyncGenerator<[string, Subcommand]> {
  for (const source of bundledPlugins()) if (source.kind !== "file") yield* subcommandsOf(source.module);
  for await (const module of installedExtensions(words)) yield* subcommandsOf(module);
}

async function* installedExtensions(words: readonly string[]): AsyncGenerator<ExtensionModule | undefined> {
  if (words.includes("--no-extensions") || words.includes("-ne")) return;
  const [cwd, agentDir] = [process.cwd(), getAgentDir()];
  const isRefused = words.includes("--no-approve") || words.includes("-na");
  const settingsManager = settingsWithSavedTrust(
    cwd,
    agentDir,
    isRefused ? false : words.includes("--approve") || undefined,
  );
  const only = { noSkills: true, noPromptTemplates: true, noThemes: true, noContextFiles: true };
  const loader = new DefaultResourceLoader({ cwd, agentDir, settingsManager, ...only });
  await loader.reload();
  const { extensions } = loader.current;
  const options = { agentDir, settings: settingsManager, provideModules };
  // One that cannot be imported has no subcommands. The start of a session reports it.
  const importQuietly = async (source: ExtensionSource): Promise<ExtensionModule | undefined> => {
    using _ = divertStdout();
    return await importExtension(source, extensions, options).catch(() => undefined);
  };
  for (const source of extensions) yield await importQuietly(source);
}

function subcommandsOf(module: ExtensionModule | undefined): [string, Subcommand][] {
  return Object.entries(module?.contributes?.subcommands ?? {});
}
