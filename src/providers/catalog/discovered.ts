// The models that local servers and gateways last said they serve, remembered between runs.

import { join } from "node:path";
import * as z from "zod";
import { isJsonObject, readJsonFile, updateJsonFile } from "../../platform/json-file.ts";
import { type ModelDefinition, modelDefinitionSchema } from "./definition.ts";

const FORMAT_VERSION = 1;

const fileSchema = z.object({
  version: z.literal(FORMAT_VERSION),
  providers: z.record(z.string(), z.array(modelDefinitionSchema)),
});

function pathIn(agentDir: string): string {
  return join(agentDir, "discovered-models.json");
}

export function readDiscovered(agentDir: string): Record<string, ModelDefinition[]> {
  return readJsonFile(pathIn(agentDir), fileSchema)?.providers ?? {};
}

export function saveDiscovered(agentDir: string, provider: string, models: ModelDefinition[]): Promise<void> {
  return updateJsonFile(pathIn(agentDir), ({ providers }) => ({
    version: FORMAT_VERSION,
    providers: { ...(isJsonObject(providers) && providers), [provider]: models },
  }));
}
