import type { Content, FunctionDeclaration, Part } from "@google/genai";
import { isJsonObject } from "../../../platform/json-file.ts";
import { geminiThinksMinimally, geminiVersion } from "../../generations.ts";
import { type AssistantContent, type InputContent, imagesOf, type ToolResultMessage, textOf } from "../../messages.ts";
import { offerTools } from "../constrained-tools.ts";
import { type Turn, toTurns } from "../turns.ts";
import type { WireRequest } from "../wire.ts";

/** Google's documented stand-in for the signature of a call that another model made. */
const UNSIGNED = "skip_thought_signature_validator";

interface ThinkingConfig {
  includeThoughts?: boolean;
  thinkingLevel?: string;
  thinkingBudget?: number;
}

interface Body {
  contents: Content[];
  systemInstruction?: Content;
  tools?: { functionDeclarations: FunctionDeclaration[] }[];
  toolConfig?: { functionCallingConfig: { mode: "VALIDATED" } };
  generationConfig: { maxOutputTokens: number; temperature?: number; thinkingConfig?: ThinkingConfig };
}

/** What Gemini 3 brought. */
interface Features {
  signedCalls: boolean;
  callIds: boolean;
  imagesInResults: boolean;
}

export function encodeRequest(request: WireRequest): Body {
  const { model, compat, systemPrompt, maxTokens, temperature } = request;
  const isRecent = (geminiVersion(model.id) ?? 0) >= 3;
  const callIds = compat.requiresToolCallId ?? isRecent;
  const features = { signedCalls: isRecent, callIds, imagesInResults: isRecent };
  const tools = offerTools(request, { strict: compat.supportsStrictMode ?? isRecent });
  const functionDeclarations = tools.map(({ name, description, parameters }) => ({
    name,
    description,
    parametersJsonSchema: withoutConst(parameters),
  }));
  return {
    contents: toTurns(request.messages).flatMap((turn) => encodeTurn(turn, features)),
    systemInstruction: systemPrompt ? { parts: [{ text: systemPrompt }] } : undefined,
    tools: tools.length > 0 ? [{ functionDeclarations }] : undefined,
    toolConfig: tools.some(({ strict }) => strict) ? { functionCallingConfig: { mode: "VALIDATED" } } : undefined,
    generationConfig: { maxOutputTokens: maxTokens, temperature, thinkingConfig: thinkingConfig(request, isRecent) },
  };
}

function thinkingConfig({ model, compat, thinking }: WireRequest, isRecent: boolean): ThinkingConfig | undefined {
  if (!model.reasoning) return undefined;
  const dial = compat.thinkingConfig ?? (isRecent || /gemma/i.test(model.id) ? "level" : "budget");
  if (dial === "budget")
    return thinking ? { includeThoughts: true, thinkingBudget: thinking.budgetTokens } : { thinkingBudget: 0 };
  // A model that thinks by level cannot stop, so "off" is its lowest level.
  const listed = compat.thinkingConfig && model.thinkingLevelMap;
  const lowest = (listed ? listed.minimal !== null : geminiThinksMinimally(model.id)) ? "MINIMAL" : "LOW";
  if (!thinking) return { thinkingLevel: lowest };
  return {
    includeThoughts: true,
    thinkingLevel: thinking.effort === "minimal" ? lowest : thinking.effort.toUpperCase(),
  };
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

/** The turn that answers calls may hold nothing but their results. */
function encodeTurn(turn: Turn, features: Features): Content[] {
  if (turn.role === "assistant") return [{ role: "model", parts: encodeAnswer(turn.content, features) }];
  const images = features.imagesInResults ? [] : turn.results.flatMap(({ content }) => imagesOf(content));
  return [turn.results.map((result) => encodeResult(result, features)), [...images, ...turn.content].map(encodeInput)]
    .filter((parts) => parts.length > 0)
    .map((parts) => ({ role: "user", parts }));
}

function encodeInput(block: InputContent): Part {
  return block.type === "text" ? { text: block.text } : { inlineData: { mimeType: block.mimeType, data: block.data } };
}

function encodeResult({ toolCallId, toolName, content, isError }: ToolResultMessage, features: Features): Part {
  const images = features.imagesInResults ? imagesOf(content) : [];
  return {
    functionResponse: {
      id: features.callIds ? toolCallId : undefined,
      name: toolName,
      response: { [isError ? "error" : "output"]: textOf(content) },
      parts: images.length > 0 ? images.map(({ mimeType, data }) => ({ inlineData: { mimeType, data } })) : undefined,
    },
  };
}

function encodeAnswer(content: AssistantContent[], features: Features): Part[] {
  const parts = content.map((block): Part => {
    if (block.type === "text") return { text: block.text, thoughtSignature: block.textSignature };
    if (block.type === "thinking")
      return { text: block.thinking, thought: true, thoughtSignature: block.thinkingSignature };
    const functionCall = { id: features.callIds ? block.id : undefined, name: block.name, args: block.arguments };
    return { functionCall, thoughtSignature: block.thoughtSignature };
  });
  const firstCall = parts.find((part) => part.functionCall);
  if (firstCall && features.signedCalls) firstCall.thoughtSignature ??= UNSIGNED;
  return parts;
}
