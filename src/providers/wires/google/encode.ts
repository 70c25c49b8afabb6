import type { Part } from "@google/genai";
import { isJsonObject } from "../../../platform/json-file.ts";
import { geminiThinksMinimally, geminiVersion } from "../../generations.ts";
import { type AssistantContent, type InputContent, imagesOf, textOf } from "../../messages.ts";
import { offerTools } from "../constrained-tools.ts";
import { type Entry, toTurns } from "../turns.ts";
import type { WireRequest } from "../wire.ts";

/** Google's documented stand-in for the signature of a call that another model made. */
const UNSIGNED = "skip_thought_signature_validator";

export function encodeRequest(request: WireRequest): object {
  const { model, compat, systemPrompt, maxTokens, temperature } = request;
  // Gemini 3 brought signed calls, call ids, images in results and strict schemas.
  const isRecent = (geminiVersion(model.id) ?? 0) >= 3;
  const encode = (entry: Entry): Part[] => encodeEntry(entry, compat.requiresToolCallId ?? isRecent, isRecent);
  const contents = request.encoded.encode(request.messages, undefined, (part) => {
    const turns = toTurns(part, { holdsImages: () => isRecent, resultsApart: true }, encode);
    return turns.map(({ role, content }) => ({ role: role === "user" ? role : "model", parts: content }));
  });
  const tools = offerTools(request, { strict: compat.supportsStrictMode ?? isRecent });
  const functionDeclarations = tools.map(({ name, description, parameters }) => ({
    name,
    description,
    parametersJsonSchema: withoutConst(parameters),
  }));
  return {
    contents,
    systemInstruction: systemPrompt ? { parts: [{ text: systemPrompt }] } : undefined,
    tools: tools.length > 0 ? [{ functionDeclarations }] : undefined,
    toolConfig: tools.some(({ strict }) => strict) ? { functionCallingConfig: { mode: "VALIDATED" } } : undefined,
    generationConfig: { maxOutputTokens: maxTokens, temperature, thinkingConfig: thinkingConfig(request, isRecent) },
  };
}

function thinkingConfig({ model, compat, thinking }: WireRequest, isRecent: boolean): object | undefined {
  if (!model.reasoning) return undefined;
  const includeThoughts = thinking && true;
  const dial = compat.thinkingConfig ?? (isRecent || /gemma/i.test(model.id) ? "level" : "budget");
  if (dial === "budget") return { includeThoughts, thinkingBudget: thinking?.budgetTokens ?? 0 };
  // A model that thinks by level cannot stop, so "off" is its lowest level.
  const listed = compat.thinkingConfig && model.thinkingLevelMap;
  const lowest = (listed ? listed.minimal !== null : geminiThinksMinimally(model.id)) ? "MINIMAL" : "LOW";
  const effort = thinking?.effort ?? "minimal";
  return { includeThoughts, thinkingLevel: effort === "minimal" ? lowest : effort.toUpperCase() };
}

/** Gemini ignores `const`. The values of `properties` are schemas, but its keys are names and may be "const". */
function withoutConst(schema: unknown, isNameMap = false): unknown {
  if (Array.isArray(schema)) return schema.map((item) => withoutConst(item));
  if (!isJsonObject(schema)) return schema;
  const entries = Object.entries(schema).map(([key, value]) => {
    if (isNameMap) return [key, withoutConst(value)];
    return key === "const" ? ["enum", [value]] : [key, withoutConst(value, key === "properties" || key === "$defs")];
  });
  return Object.fromEntries(entries);
}

function encodeEntry(entry: Entry, sendsIds: boolean, signsCalls: boolean): Part[] {
  if (entry.role === "user") return entry.content.map(encodeInput);
  if (entry.role === "toolResult") {
    const images = imagesOf(entry.content).map(encodeInput);
    const response = { [entry.isError ? "error" : "output"]: textOf(entry.content) };
    const id = sendsIds ? entry.toolCallId : undefined;
    return [
      { functionResponse: { id, name: entry.toolName, response, parts: images.length > 0 ? images : undefined } },
    ];
  }
  const parts = entry.content.map((block) => encodeOutput(block, sendsIds));
  const firstCall = parts.find((part) => part.functionCall);
  if (firstCall && signsCalls) firstCall.thoughtSignature ??= UNSIGNED;
  return parts;
}

function encodeInput(block: InputContent): Part {
  return block.type === "text" ? { text: block.text } : { inlineData: { mimeType: block.mimeType, data: block.data } };
}

function encodeOutput(block: AssistantContent, sendsIds: boolean): Part {
  if (block.type === "text") return { text: block.text, thoughtSignature: block.textSignature };
  if (block.type === "thinking")
    return { text: block.thinking, thought: true, thoughtSignature: block.thinkingSignature };
  const functionCall = { id: sendsIds ? block.id : undefined, name: block.name, args: block.arguments };
  return { functionCall, thoughtSignature: block.thoughtSignature };
}
