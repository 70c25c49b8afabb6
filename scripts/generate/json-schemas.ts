// JSON Schemas of the files that users write, for their editors.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as z from "zod";
import { hookSettings } from "../../plugins/hooks/config.ts";
import { Settings as SubagentSettings } from "../../plugins/subagents/definitions/catalog.ts";
import { modelsFileSchema } from "../../src/providers/catalog/provider-config.ts";
import { themeFileSchema } from "../../src/render/theme/theme-file.ts";
import { FALLBACK_TOKENS, REQUIRED_TOKENS } from "../../src/render/theme/tokens.ts";
import { settingsSchema } from "../../src/runtime/config/settings.ts";
import { SettingsManager } from "../../src/runtime/config/settings-manager.ts";
import { createAgentSessionServices } from "../../src/sdk/services.ts";
import { ACTIONS } from "../../src/ui/keys/actions.ts";

/** By file name. */
export async function jsonSchemas(): Promise<Map<string, object>> {
  const settings = settingsSchema.extend(await pluginSettings());
  const schemas = { settings, models: modelsFileSchema, theme: theme(), keybindings: keybindings() };
  return new Map(
    Object.entries(schemas).map(([name, schema]) => [
      `${name}.schema.json`,
      // Draft 7 is the newest that every editor knows.
      z.toJSONSchema(schema.meta({ title: `atomic ${name}` }), {
        io: "input",
        target: "draft-7",
        override: restoreDefault,
      }),
    ]),
  );
}

/** The keys that the bundled plugins register. */
async function pluginSettings(): Promise<Record<string, z.ZodType>> {
  const empty = mkdtempSync(join(tmpdir(), "atomic-schemas-"));
  try {
    const services = await createAgentSessionServices({
      cwd: empty,
      agentDir: empty,
      settingsManager: SettingsManager.inMemory(),
    });
    const registered = (await services.takeHost()).extensions.flatMap(({ settings }) => [...settings]);
    // These are registered only once they are needed.
    registered.push(["hooks", hookSettings], ["subagents", SubagentSettings]);
    return Object.fromEntries(registered.map(([key, schema]) => [key, schema.optional()]));
  } finally {
    rmSync(empty, { recursive: true });
  }
}

/** zod leaves out the default of a value that is transformed; ours are all things that a file may say too. */
function restoreDefault({ zodSchema, jsonSchema }: { zodSchema: unknown; jsonSchema: { default?: unknown } }): void {
  if (zodSchema instanceof z.ZodDefault) jsonSchema.default ??= zodSchema.def.defaultValue;
}

/** The loader checks the tokens after parsing, to name all that are missing at once; an editor needs them listed. */
function theme(): z.ZodType {
  const color = z.union([z.string(), z.int().min(0).max(255)]).meta({ id: "color" });
  const required = REQUIRED_TOKENS.map((token) => [token, color]);
  const optional = Object.entries(FALLBACK_TOKENS).map(([token, fallback]) => [
    token,
    color.optional().describe(`By default, as ${fallback}`),
  ]);
  return themeFileSchema().and(z.object({ colors: z.object(Object.fromEntries([...required, ...optional])) }));
}

function keybindings(): z.ZodType {
  const keys = z.union([z.string(), z.array(z.string())]).meta({ id: "keys", examples: ["ctrl+p", "ctrl+x m"] });
  const actions = Object.entries(ACTIONS).map(([id, { description }]) => [id, keys.optional().describe(description)]);
  return z.object(Object.fromEntries(actions));
}
