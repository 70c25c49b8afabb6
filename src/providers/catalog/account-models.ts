// The providers that tell an account which models it has. They never get to say where a credential should go.

import * as z from "zod";
import { THINKING_LEVELS } from "../model.ts";
import { type ModelDefinition, modelDefinitionSchema } from "./definition.ts";

export interface ModelList {
  /** Under the provider's address. */
  path: string;
  query?: string;
  schema: z.ZodType<ModelDefinition[]>;
}

const radiusSchema = z
  .object({ models: z.array(modelDefinitionSchema.omit({ api: true, baseUrl: true, headers: true })) })
  .transform(({ models }) => models);

const tokens = z.int().positive().optional();

/** Only a model that the account may use, and that can call tools, has this shape. */
const usableCopilotModel = z.object({
  id: z.string().min(1),
  policy: z.object({ state: z.literal("enabled") }).nullish(),
  model_picker_enabled: z.boolean().default(false),
  supported_endpoints: z.array(z.string()).default([]),
  capabilities: z.object({
    supports: z.object({ tool_calls: z.literal(true), vision: z.boolean().optional() }),
    limits: z.object({ max_prompt_tokens: tokens, max_output_tokens: tokens }).default({}),
  }),
});

const copilotSchema = z.object({ data: z.array(z.unknown()) }).transform(({ data }) => {
  const usable = data.flatMap((model) => usableCopilotModel.safeParse(model).data ?? []);
  const offered = usable.filter((model) => model.model_picker_enabled);
  // Some plans mark no model as one to offer.
  return (offered.length > 0 ? offered : usable).map(fromCopilot);
});

function fromCopilot({ id, supported_endpoints, capabilities }: z.infer<typeof usableCopilotModel>): ModelDefinition {
  const { max_prompt_tokens: contextWindow, max_output_tokens: maxTokens } = capabilities.limits;
  return {
    id,
    input: capabilities.supports.vision ? ["text", "image"] : ["text"],
    ...(contextWindow && { contextWindow }),
    ...(maxTokens && { maxTokens }),
    ...(supported_endpoints.includes("/responses") && { vendorApi: "openai" }),
  };
}

const offeredChatGptModel = z.object({
  slug: z.string().min(1),
  visibility: z.literal("list"),
  display_name: z.string().min(1).nullish(),
  context_window: tokens.nullable(),
  input_modalities: z.array(z.string()).nullish(),
  supported_reasoning_levels: z.array(z.object({ effort: z.string() })).nullish(),
});

const chatGptSchema = z
  .object({ models: z.array(z.unknown()) })
  .transform(({ models }) =>
    models.flatMap((model) => offeredChatGptModel.safeParse(model).data ?? []).map(fromChatGpt),
  );

/** A plan's window is often smaller than the API's for the same model. */
function fromChatGpt(model: z.infer<typeof offeredChatGptModel>): ModelDefinition {
  const { slug: id, display_name: name, context_window: contextWindow, input_modalities: input } = model;
  const efforts = model.supported_reasoning_levels?.map(({ effort }) => effort) ?? [];
  const levels = THINKING_LEVELS.map((level) => [
    level,
    efforts.find((effort) => effort === (level === "off" ? "none" : level)) ?? null,
  ]);
  return {
    id,
    ...(name && { name }),
    ...(contextWindow && { contextWindow }),
    ...(input && { input: input.includes("image") ? ["text", "image"] : ["text"] }),
    ...(efforts.length > 0 && { reasoning: true, thinkingLevelMap: Object.fromEntries(levels) }),
  };
}

/** By provider id. */
export const MODEL_LISTS = new Map<string, ModelList>([
  ["radius", { path: "/config", schema: radiusSchema }],
  ["github-copilot", { path: "/models", schema: copilotSchema }],
  ["openai", { path: "/models", schema: chatGptSchema }],
  // It lists only the models that this version of the Codex protocol can use.
  ["openai-codex", { path: "/codex/models", query: "client_version=0.162.0", schema: chatGptSchema }],
]);
