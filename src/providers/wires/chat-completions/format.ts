// Chat Completions as servers really speak it: OpenAI's types, with what others have added.

import type * as Sdk from "openai/resources/chat/completions";
import type { CompletionUsage } from "openai/resources/completions";

/** Mistral's. */
interface ThinkingPart {
  type: "thinking";
  thinking: { type: string; text?: string }[];
}

export type Part = Sdk.ChatCompletionContentPartText | Sdk.ChatCompletionContentPartImage | ThinkingPart;

/** OpenRouter's. */
export interface ReasoningDetail {
  type: string;
  index?: number;
  text?: string;
  summary?: string;
  signature?: string | null;
}

export const REASONING_FIELDS = ["reasoning_content", "reasoning", "reasoning_text"] as const;
export type ReasoningField = (typeof REASONING_FIELDS)[number];

export interface Reasoning extends Partial<Record<ReasoningField, string | null>> {
  reasoning_details?: ReasoningDetail[] | null;
  /** Copilot's. */
  reasoning_opaque?: string | null;
}

/** Gemini's, behind a compatible endpoint. */
interface CallSignature {
  extra_content?: { google?: { thought_signature?: string } };
}

export type WireToolCall = Sdk.ChatCompletionMessageToolCall & CallSignature;

export interface WireMessage extends Reasoning {
  role: "system" | "developer" | "user" | "assistant" | "tool";
  content: string | Part[] | null;
  tool_calls?: WireToolCall[];
  tool_call_id?: string;
  name?: string;
}

export type Body = Omit<Sdk.ChatCompletionCreateParamsStreaming, "messages"> & Record<string, unknown>;

export interface ToolCallDelta extends CallSignature {
  index?: number;
  id?: string | null;
  function?: { name?: string | null; arguments?: string | object | null };
  custom?: { name?: string; input?: string };
}

export interface Delta extends Reasoning {
  content?: string | Part[] | null;
  refusal?: string | null;
  tool_calls?: ToolCallDelta[] | null;
}

export interface WireUsage extends Partial<CompletionUsage> {
  /** DeepSeek's, Kimi's and Mistral's names for cached input. */
  prompt_cache_hit_tokens?: number;
  cached_tokens?: number;
  num_cached_tokens?: number;
  /** OpenRouter's, in US dollars. */
  cost?: unknown;
}

export interface Chunk {
  id?: string;
  model?: string;
  choices?: { delta?: Delta | null; finish_reason?: string | null; usage?: WireUsage | null }[] | null;
  usage?: WireUsage | null;
}
