// Extensions' modules, for the subcommands that they declare. Their files are imported, but no factory runs.

import "./configure-zod.ts";
import { getAgentDir } from "../platform/paths.ts";
import { settingsWithSavedTrust } from "../runtime/config/trust.ts";
import { importExtension } from "../runtime/extensions/loading/load-extension.ts";
import type { ExtensionModule } from "../runtime/extensions/source.ts";
import { bundledPlugins, DefaultResourceLoader } from "../sdk/bundled-plugins.ts";
import { provideModules } from "../sdk/services.ts";
import { borrowStdout } from "./stdout.ts";

/** The bundled plugins' come first, so that finding one of them imports nothing of the user's. */
export async function* extensionModules(words: readonly string[]): AsyncGenerator<ExtensionModule | undefined> {
  for (const source of bundledPlugins()) if (source.kind !== "file") yield source.module;
  if (words.includes("--no-extensions") || words.includes("-ne")) return;
  const [cwd, agentDir] = [process.cwd(), getAgentDir()];
  const isRefused = words.includes("--no-approve") || words.includes("-na");
  const override = isRefused ? false : words.includes("--approve") || undefined;
  const settingsManager = settingsWithSavedTrust(cwd, agentDir, override);
  const only = { noSkills: true, noPromptTemplates: true, noThemes: true, noContextFiles: true };
  const loader = new DefaultResourceLoader({ cwd, agentDir, settingsManager, ...only });
  await loader.reload();
  const { extensions } = loader.current;
  const options = { agentDir, settings: settingsManager, provideModules };
  for (const source of extensions) {
    const giveBack = borrowStdout();
    // One that cannot be imported has no subcommands. The start of a session reports it.
    const module = await importExtension(source, extensions, options).catch(() => undefined);
    giveBack();
    yield module;
  }
}
