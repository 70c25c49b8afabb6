// What a provider that an extension brings needs to read a conversation and build its answer.

import { isJsonObject } from "../../../platform/json-file.ts";
import { calculateCost as costOf } from "../../../providers/cost.ts";
import type { Cost, SystemMessage, ToolCall, ToolDeclaration, Usage } from "../../../providers/messages.ts";
import type { Model } from "../../../providers/model.ts";
import { contextOf, type Transcript } from "../../../runtime/extensions/models/model-registry.ts";
import { collapseSystem, replaySystem, systemPromptOf } from "../../../runtime/session/system-state.ts";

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

export function toToolDeclaration({
  name,
  description,
  parameters,
  constrainedSampling,
}: ToolDeclaration): ToolDeclaration {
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
    try {
      const parsed: unknown = JSON.parse(this.#text.trim() || "{}");
      return isJsonObject(parsed)
        ? { arguments: parsed }
        : { arguments: {}, argumentsError: "They are not an object." };
    } catch {
      return { arguments: {}, argumentsError: "They are not valid JSON." };
    }
  }
}
