// What the user's models.json or an extension says about a provider.

import * as z from "zod";
import { UserError } from "../../platform/errors.ts";
import { describeIssues, isJsonObject, readJsonFile } from "../../platform/json-file.ts";
import { compatSchema } from "../compat.ts";
import type { CustomOAuth, CustomStream } from "../custom-provider.ts";
import { baseUrlSchema, headersSchema, modelDefinitionSchema, modelOverrideSchema } from "./definition.ts";

/** pi's files may also list models that draw or classify. */
function chatModelsOnly(models: unknown): unknown {
  if (!Array.isArray(models)) return models;
  return models.filter((model) => !isJsonObject(model) || (model.type ?? "chat") === "chat");
}

const text = z.string().min(1).optional();

const providerConfigSchema = z.object({
  name: text,
  baseUrl: baseUrlSchema,
  api: text,
  apiKey: text,
  headers: headersSchema,
  authHeader: z.boolean().optional(),
  compat: compatSchema.optional(),
  models: z.preprocess(chatModelsOnly, z.array(modelDefinitionSchema)).optional(),
  modelOverrides: z.record(z.string(), modelOverrideSchema).optional(),
  oauthClientId: text,
  oauthUrl: baseUrlSchema,
  oauthPort: z.int().min(0).max(65_535).optional(),
});

export const modelsFileSchema = z.object({ providers: z.record(z.string(), providerConfigSchema) });

export type ProviderConfig = z.output<typeof providerConfigSchema>;

export interface ProviderRegistration extends ProviderConfig {
  oauth?: CustomOAuth;
  streamSimple?: CustomStream;
}

export function readModelsFile(path: string): Record<string, ProviderConfig> {
  const schema = z.preprocess((file) => (isEmptyFile(file) ? { providers: {} } : file), modelsFileSchema);
  return readJsonFile(path, schema, { comments: true })?.providers ?? {};
}

/** Other keys without `providers` are a mistake worth reporting: most likely providers one level too high. */
function isEmptyFile(file: unknown): boolean {
  return isJsonObject(file) && Object.keys(file).every((key) => key === "$schema");
}

/** Extensions are not type-checked when they load, so what they register is checked like a file. */
export function parseRegistration(
  id: string,
  { oauth, streamSimple, ...config }: ProviderRegistration,
): ProviderRegistration {
  const parsed = providerConfigSchema.safeParse(config);
  if (!parsed.success) throw new UserError(`Provider "${id}" cannot be registered: ${describeIssues(parsed.error)}.`);
  return { ...parsed.data, ...(oauth && { oauth }), ...(streamSimple && { streamSimple }) };
}
