// A model as models.json, an extension, the catalogue or a local server describes it: an id, and whatever else is known.

import * as z from "zod";
import { type Compat, compatSchema, ROUTING_FLAGS } from "../compat.ts";
import { type Model, THINKING_LEVELS } from "../model.ts";

const DEFAULT_CONTEXT_WINDOW = 128_000;
const DEFAULT_MAX_TOKENS = 16_384;
export const FREE = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
export const UNPRICED = { ...FREE, unknown: true } as const;

const text = z.string().min(1);
const tokens = z.int().positive().optional();
const price = z.number().nonnegative().optional();
const level = z.enum(THINKING_LEVELS);
const parameters = z.record(z.string(), z.unknown());
const prices = { input: price, output: price, cacheRead: price, cacheWrite: price };

export const headersSchema = z.record(z.string(), z.string()).optional();
export const baseUrlSchema = z
  .string()
  .trim()
  .regex(/^https?:\/\/[^\s/]\S*$/i, "expected an address that starts with http:// or https://")
  .optional();

const fields = {
  name: text.optional(),
  api: text.optional(),
  baseUrl: baseUrlSchema,
  reasoning: z.boolean().optional(),
  input: z.array(z.enum(["text", "image"])).optional(),
  contextWindow: tokens,
  maxTokens: tokens,
  cost: z
    .object({ ...prices, tiers: z.array(z.object({ ...prices, inputTokensAbove: z.int() })).optional() })
    .optional(),
  thinkingLevelMap: z.partialRecord(level, z.string().nullable()).optional(),
  editFormat: z.enum(["hashline", "replace", "patch"]).optional(),
  headers: headersSchema,
  samplingParams: parameters.optional(),
  samplingParamsByThinkingLevel: z.partialRecord(level, parameters).optional(),
  compat: compatSchema.optional(),
};

export const modelOverrideSchema = z.object(fields);
export const modelDefinitionSchema = z.object({
  id: text,
  ...fields,
  /** The vendor whose API a gateway uses for this model. */
  vendorApi: z.enum(["anthropic", "openai", "google"]).optional(),
  /** Whether it can keep to a JSON schema. */
  structuredOutput: z.boolean().optional(),
});

export type ModelOverride = z.infer<typeof modelOverrideSchema>;
export type ModelDefinition = z.infer<typeof modelDefinitionSchema>;

/** A model of which nothing is known but where it is. */
export function plainModel(place: Pick<Model, "id" | "provider" | "api" | "baseUrl" | "compat">): Model {
  const limits = { contextWindow: DEFAULT_CONTEXT_WINDOW, maxTokens: DEFAULT_MAX_TOKENS };
  return { ...place, name: place.id, reasoning: false, input: ["text"], ...limits, cost: UNPRICED };
}

/** Objects merge and other values replace. Headers stay behind: they may hold a credential, and models get listed. */
export function applyOverride(model: Model, override: ModelOverride): Model {
  const { tiers, ...ownPrices } = override.cost ?? {};
  const isFirstPrice = model.cost.unknown && (ownPrices.input ?? ownPrices.output) !== undefined;
  const cost = { ...(isFirstPrice ? FREE : model.cost), ...ownPrices };
  return {
    ...model,
    name: override.name ?? model.name,
    api: override.api ?? model.api,
    baseUrl: override.baseUrl ?? model.baseUrl,
    reasoning: override.reasoning ?? model.reasoning,
    input: override.input ?? model.input,
    contextWindow: override.contextWindow ?? model.contextWindow,
    maxTokens: override.maxTokens ?? model.maxTokens,
    cost: tiers ? { ...cost, tiers: tiers.map((tier) => ({ ...FREE, ...ownPrices, ...tier })) } : cost,
    thinkingLevelMap: merge(model.thinkingLevelMap, override.thinkingLevelMap),
    editFormat: override.editFormat ?? model.editFormat,
    samplingParams: merge(model.samplingParams, override.samplingParams),
    samplingParamsByThinkingLevel: merge(model.samplingParamsByThinkingLevel, override.samplingParamsByThinkingLevel),
    compat: mergeCompat(model.compat, override.compat),
  };
}

/** A model's own routing adds to its provider's, so that choosing a host does not drop a privacy setting. */
function mergeCompat(base: Compat | undefined, changes: Compat | undefined): Compat | undefined {
  if (!base || !changes) return changes ?? base;
  const merged = { ...base, ...changes };
  for (const name of ROUTING_FLAGS) if (merged[name]) merged[name] = merge(base[name], changes[name]);
  return merged;
}

function merge<T extends object>(base: T | undefined, changes: T | undefined): T | undefined {
  return base && changes ? { ...base, ...changes } : (changes ?? base);
}
