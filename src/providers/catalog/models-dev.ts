// Turns models.dev's data into our listing. The embedded snapshot and each refresh both come through here.

import * as z from "zod";
import { claudeAlwaysThinks, isClaude } from "../generations.ts";
import { THINKING_LEVELS } from "../model.ts";
import { type ModelDefinition, modelDefinitionSchema } from "./definition.ts";
import { listingLine } from "./listing.ts";
import { PROVIDERS } from "./providers.ts";

const price = z.number().optional();
const prices = z.object({ input: price, output: price, cache_read: price, cache_write: price });

const sourceSchema = z.record(z.string(), z.unknown());
const providerSchema = z.object({ models: z.record(z.string(), z.unknown()) });
const entrySchema = z.object({
  id: z.string(),
  name: z.string(),
  tool_call: z.literal(true),
  type: z.literal("chat").optional(),
  status: z.string().optional(),
  release_date: z.string().default(""),
  reasoning: z.boolean().default(false),
  reasoning_options: z
    .array(z.object({ type: z.string(), values: z.array(z.unknown()).optional(), min: z.number().optional() }))
    .default([]),
  structured_output: z.boolean().optional(),
  temperature: z.boolean().optional(),
  modalities: z.object({ input: z.array(z.string()), output: z.tuple([z.literal("text")]) }),
  limit: z.object({ context: z.int().positive(), input: z.int().optional(), output: z.int().positive() }),
  cost: prices.extend({ tiers: z.array(prices.extend({ tier: z.object({ size: z.int() }) })).optional() }).optional(),
  provider: z.object({ npm: z.string().optional() }).optional(),
});
type Entry = z.infer<typeof entrySchema>;

/** Each of our providers' chat models that can call tools, newest first. Entries of any other shape are left out. */
export function toListing(source: unknown): string {
  const providers = sourceSchema.safeParse(source).data ?? {};
  const ids = new Set(
    PROVIDERS.filter(({ discovery, models }) => !discovery && !models).map(({ id, listedAs }) => listedAs ?? id),
  );
  return [...ids].flatMap((id) => definitionsOf(providers[id]).map((model) => listingLine(id, model))).join("");
}

function definitionsOf(provider: unknown): ModelDefinition[] {
  return Object.values(providerSchema.safeParse(provider).data?.models ?? {})
    .flatMap((entry) => entrySchema.safeParse(entry).data ?? [])
    .filter(({ status }) => status !== "deprecated")
    .sort(
      (a, b) => b.release_date.localeCompare(a.release_date) || a.id.length - b.id.length || a.id.localeCompare(b.id),
    )
    .flatMap((entry) => modelDefinitionSchema.safeParse(toDefinition(entry)).data ?? []);
}

function toDefinition(entry: Entry): ModelDefinition {
  const { id, name, reasoning, limit, cost } = entry;
  const thinkingConfig = thinkingConfigOf(entry);
  const compat = {
    ...(entry.temperature === false && { supportsTemperature: false }),
    ...(reasoning && !optionOf(entry, "effort") && { supportsReasoningEffort: false }),
    ...(thinkingConfig && { thinkingConfig }),
  };
  return {
    id,
    name,
    reasoning,
    input: entry.modalities.input.includes("image") ? ["text", "image"] : ["text"],
    // Where input has a lower limit of its own, that is the one a conversation runs into.
    contextWindow: Math.min(limit.input || limit.context, limit.context),
    maxTokens: limit.output,
    cost: cost && {
      ...toPrices(cost),
      tiers: cost.tiers?.map((tier) => ({ ...toPrices(tier), inputTokensAbove: tier.tier.size })),
    },
    thinkingLevelMap: reasoning ? levelMap(entry) : undefined,
    compat: Object.keys(compat).length > 0 ? compat : undefined,
    vendorApi: vendorApiOf(entry.provider?.npm ?? ""),
    structuredOutput: entry.structured_output,
  };
}

/** Without a price of their own, cached tokens cost what any input does. */
function toPrices({ input = 0, output = 0, cache_read, cache_write }: z.infer<typeof prices>): ModelDefinition["cost"] {
  return { input, output, cacheRead: cache_read ?? input, cacheWrite: cache_write ?? input };
}

function optionOf(entry: Entry, type: string): Entry["reasoning_options"][number] | undefined {
  return entry.reasoning_options.find((option) => option.type === type);
}

/** Only the Messages, Converse and Gemini wires have two ways to ask. A model that lists both is judged by its id. */
function thinkingConfigOf(entry: Entry): "level" | "budget" | undefined {
  const [effort, budget] = [optionOf(entry, "effort"), optionOf(entry, "budget_tokens")];
  if (effort) return budget ? undefined : "level";
  return budget && "budget";
}

function levelMap(entry: Entry): ModelDefinition["thinkingLevelMap"] {
  const efforts = optionOf(entry, "effort")?.values;
  const budget = optionOf(entry, "budget_tokens");
  const map: NonNullable<ModelDefinition["thinkingLevelMap"]> = {};
  const canStop = isClaude(entry.id)
    ? !claudeAlwaysThinks(entry.id)
    : optionOf(entry, "toggle") || (budget && !budget.min);
  if (efforts?.includes("none")) map.off = "none";
  else if (!canStop) map.off = null;
  if (budget && !efforts) return map;
  // A model with no dial thinks at one level, which is shown as "high".
  for (const level of THINKING_LEVELS.slice(1)) map[level] = (efforts ?? ["high"]).includes(level) ? level : null;
  return map;
}

function vendorApiOf(sdk: string): ModelDefinition["vendorApi"] {
  if (sdk.endsWith("/anthropic")) return "anthropic";
  if (sdk.endsWith("/google")) return "google";
  return sdk.endsWith("/openai") || sdk.endsWith("/mantle") ? "openai" : undefined;
}
