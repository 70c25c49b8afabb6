// What a provider that an extension brings needs to read a conversation and build its answer.

import { UserError } from "../../../platform/errors.ts";
import { calculateCost as costOf } from "../../../providers/cost.ts";
import type { Cost, SystemMessage, ToolCall, ToolDeclaration, Usage } from "../../../providers/messages.ts";
import type { Model } from "../../../providers/model.ts";
import { parseArguments } from "../../../providers/request/tool-arguments.ts";
import { contextOf, type Transcript } from "../../../runtime/extensions/models/model-registry.ts";
import { parametersFrom } from "../../../runtime/extensions/tools/parameters.ts";
import { collapseSystem, replaySystem, systemPromptOf } from "../../../runtime/session/system-state.ts";
import type { ToolInput } from "../../../tools/tool.ts";

type Validated = ToolDeclaration & { prepareArguments?(raw: unknown): unknown };
type Messages = Transcript["messages"];

export function getCurrentSystemPrompt(messages: Messages): string {
  return systemPromptOf(replaySystem(messages));
}

export function getCurrentTools(messages: Messages): ToolDeclaration[] {
  return [...replaySystem(messages).tools];
}

export function getCurrentSystemMessage(messages: Messages): SystemMessage | undefined {
  const first = messages.find((message) => message.role === "system");
  return first && collapseSystem(replaySystem(messages), first.timestamp);
}

/** The same conversation with one system message, at its start. */
export function collapseSystemMessages(transcript: Transcript): Transcript {
  const { systemPrompt = "", tools = [], messages } = contextOf(transcript);
  return { messages: [{ role: "system", content: systemPrompt, toolsAdded: [...tools], timestamp: 0 }, ...messages] };
}

/** Throws what is wrong with a call's arguments. */
export function validateToolCall(tools: readonly Validated[], call: ToolCall): ToolInput {
  const tool = tools.find(({ name }) => name === call.name);
  if (!tool) throw new UserError(`There is no tool named ${call.name}.`);
  if (call.argumentsError) throw new UserError(call.argumentsError);
  return parametersFrom(tool.name, tool.parameters).parse(tool.prepareArguments?.(call.arguments) ?? call.arguments);
}

export const validateToolArguments = (tool: Validated, call: ToolCall): ToolInput => validateToolCall([tool], call);

export function toToolDeclaration(tool: ToolDeclaration): ToolDeclaration {
  const { name, description, parameters, constrainedSampling } = tool;
  return JSON.parse(JSON.stringify({ name, description, parameters, constrainedSampling }));
}

export function declarationsEqual(a: ToolDeclaration, b: ToolDeclaration): boolean {
  return Bun.deepEquals(toToolDeclaration(a), toToolDeclaration(b));
}

/** Callers rely on `usage` being changed in place. */
export function calculateCost(model: Model, usage: Usage): Cost {
  usage.cost = costOf(model, usage);
  return usage.cost;
}

/** Gathers a call's arguments as they stream. They stay empty until they are whole, so that half a call never runs. */
export class ToolCallArgumentsStream {
  #text = "";

  append(delta: string): ToolCall["arguments"] {
    this.#text += delta;
    return {};
  }

  finish(): Pick<ToolCall, "arguments" | "argumentsError"> {
    return parseArguments(this.#text.trim() || "{}");
  }
}

export const parseStreamingJson = (json = ""): ToolCall["arguments"] => parseArguments(json).arguments;
