// Reasoning is no part of Chat Completions, so each server has its own switch for it and its own way to take it back.

import { tryOr } from "../../../platform/errors.ts";
import { isJsonObject, type JsonObject } from "../../../platform/json-file.ts";
import type { WireRequest } from "../wire.ts";
import { REASONING_FIELDS, type Reasoning, type ReasoningDetail, type ReasoningField } from "./format.ts";

/** The fields of the request that turn thinking on or off. */
export function thinkingFields(request: WireRequest): JsonObject {
  const { model, compat, thinking } = request;
  if (!model.reasoning) return {};
  const budgetField =
    compat.thinkingTokenBudgetField ?? (compat.supportsThinkingTokenBudget ? "thinking_token_budget" : undefined);
  const budget = budgetField && thinking?.budgetTokens ? { [budgetField]: thinking.budgetTokens } : {};
  return { ...switchFields(request), ...budget };
}

function switchFields(request: WireRequest): JsonObject {
  const { model, compat, thinking } = request;
  const on = thinking !== undefined;
  const offEffort = model.thinkingLevelMap?.off ?? undefined;
  const takesEffort = compat.supportsReasoningEffort !== false;
  const effort = takesEffort && on ? { reasoning_effort: thinking.effort } : {};
  switch (compat.thinkingFormat ?? "openai") {
    case "openai":
      return takesEffort ? { reasoning_effort: thinking?.effort ?? offEffort } : {};
    case "openrouter":
      return { reasoning: { effort: thinking?.effort ?? offEffort ?? "none" } };
    case "ant-ling":
      return on ? { reasoning: { effort: thinking.effort } } : {};
    case "deepseek":
      return { thinking: { type: on ? "enabled" : "disabled" }, ...effort };
    case "zai":
      return { thinking: on ? { type: "enabled", clear_thinking: false } : { type: "disabled" }, ...effort };
    case "together":
      return { reasoning: { enabled: on }, ...effort };
    case "qwen":
      return { enable_thinking: on, ...effort };
    case "qwen-chat-template":
      return { chat_template_kwargs: { enable_thinking: on, preserve_thinking: true } };
    case "chat-template":
      return { chat_template_kwargs: fillTemplate(compat.chatTemplateKwargs, request) };
    case "baseten":
      return { chat_template_args: fillTemplate(compat.chatTemplateArgs, request), ...effort };
    case "string-thinking":
      return { thinking: thinking?.effort ?? offEffort ?? "none" };
  }
}

function fillTemplate(template: JsonObject = {}, { thinking, model }: WireRequest): JsonObject {
  const variables: JsonObject = {
    "thinking.enabled": thinking !== undefined,
    "thinking.effort": thinking?.effort ?? model.thinkingLevelMap?.off ?? undefined,
    "thinking.budget": thinking?.budgetTokens,
  };
  const fill = (value: unknown): unknown => {
    if (!isJsonObject(value) || typeof value.$var !== "string") return value;
    return value.omitWhenOff && !thinking ? undefined : variables[value.$var];
  };
  return Object.fromEntries(Object.entries(template).map(([name, value]) => [name, fill(value)]));
}

/** What a thinking block's signature holds beside its text: the field that it came in, and anything opaque. */
export interface ReasoningRecord {
  field?: ReasoningField;
  details?: ReasoningDetail[];
  opaque?: string;
}

/** Details, or a field alone, are stored as pi stores them. */
export function toSignature({ field, details, opaque }: ReasoningRecord): string | undefined {
  if (details) return JSON.stringify(details);
  return opaque ? JSON.stringify({ field, opaque }) : field;
}

/** The fields that give an assistant message's thinking back in the form in which it came. */
export function replayFields(text: string, signature = ""): Reasoning {
  const stored: ReasoningRecord | ReasoningDetail[] = /^[{[]/.test(signature)
    ? tryOr(() => JSON.parse(signature), {})
    : { field: REASONING_FIELDS.find((field) => field === signature) };
  if (Array.isArray(stored)) return { reasoning_details: stored };
  const { field, opaque } = stored;
  return { ...(field && text && { [field]: text }), ...(opaque && { reasoning_opaque: opaque }) };
}

/** Text arrives in pieces that belong together; an encrypted entry arrives whole. */
export function mergeDetail(record: ReasoningRecord, piece: ReasoningDetail): void {
  const last = record.details?.at(-1);
  const key = piece.type === "reasoning.summary" ? "summary" : "text";
  if (last?.type !== piece.type || last.index !== piece.index || piece.type === "reasoning.encrypted") {
    record.details = [...(record.details ?? []), { ...piece }];
    return;
  }
  last[key] = (last[key] ?? "") + (piece[key] ?? "");
  if (piece.signature) last.signature = piece.signature;
}
