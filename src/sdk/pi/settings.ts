// pi's settings are read through a method for each key. Ours are in `values`.

import type { JsonObject } from "../../platform/json-file.ts";
import type { Settings } from "../../runtime/config/settings.ts";
import { mergeSettings, type SettingsScope } from "../../runtime/config/settings-layer.ts";
import { SettingsManager as OwnManager } from "../../runtime/config/settings-manager.ts";
import { ownAgentDir } from "./folders.ts";

/** `getTheme` gives `theme`, and so on. */
const KEYS_WITH_GETTERS = [
  ...["theme", "defaultProvider", "defaultModel", "defaultThinkingLevel", "enabledModels", "thinkingBudgets"],
  ...["shellPath", "shellCommandPrefix", "npmCommand", "sessionDir", "steeringMode", "followUpMode", "transport"],
  ...["hideThinkingBlock", "quietStartup", "enableSkillCommands", "packages"],
] as const satisfies readonly (keyof Settings)[];

export const SettingsManager = {
  create: (...[cwd, agentDir, options]: Parameters<typeof OwnManager.create>): OwnManager =>
    withGetters(OwnManager.create(cwd, ownAgentDir(agentDir), options)),
  inMemory: (...args: Parameters<typeof OwnManager.inMemory>): OwnManager => withGetters(OwnManager.inMemory(...args)),
};

function withGetters(manager: OwnManager): OwnManager {
  const writtenIn = (scope: SettingsScope): JsonObject =>
    manager.layers.flatMap((layer) => (layer.scope === scope ? [layer.raw] : [])).reduce(mergeSettings, {});
  const getters = KEYS_WITH_GETTERS.map((key) => [
    `get${key.charAt(0).toUpperCase()}${key.slice(1)}`,
    () => manager.values[key],
  ]);
  return Object.assign(manager, Object.fromEntries(getters), {
    getGlobalSettings: () => structuredClone(writtenIn("global")),
    getProjectSettings: () => structuredClone(writtenIn("project")),
    getCompactionSettings: () => manager.values.compaction,
    getCompactionEnabled: () => manager.values.compaction.enabled,
    getRetrySettings: () => manager.values.retry,
    getImageAutoResize: () => manager.values.images.autoResize,
    isProjectTrusted: () => manager.projectTrusted,
  });
}
