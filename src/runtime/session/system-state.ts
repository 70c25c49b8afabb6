// A session stores its system prompt and tool list as patches, so that resuming it sends the same bytes.

import { type SystemMessage, type ToolDeclaration, textOf } from "../../providers/messages.ts";
import type { AgentMessage } from "./messages.ts";

export interface SystemState {
  /** Text that belongs to no section. It comes first. */
  readonly content: string;
  readonly sections: Readonly<Record<string, string>>;
  readonly tools: readonly ToolDeclaration[];
}

export const EMPTY_SYSTEM: SystemState = { content: "", sections: {}, tools: [] };

export function applySystemPatch(state: SystemState, patch: SystemMessage): SystemState {
  const sections = new Map(Object.entries(state.sections));
  for (const [name, text] of Object.entries(patch.sections ?? {})) {
    if (text === null) sections.delete(name);
    else sections.set(name, text);
  }
  const tools = new Map(state.tools.map((tool) => [tool.name, tool]));
  for (const { name } of patch.toolsRemoved ?? []) tools.delete(name);
  for (const tool of patch.toolsAdded ?? []) tools.set(tool.name, tool);
  return {
    content: paragraphs([state.content, textOf(patch.content)]),
    sections: Object.fromEntries(sections),
    tools: [...tools.values()],
  };
}

export function replaySystem(messages: readonly AgentMessage[]): SystemState {
  return messages.filter((message) => message.role === "system").reduce(applySystemPatch, EMPTY_SYSTEM);
}

export function systemPromptOf({ content, sections }: SystemState): string {
  return paragraphs([content, ...Object.values(sections)]);
}

/** The one patch that builds `state` from nothing. */
export function collapseSystem({ content, sections, tools }: SystemState, timestamp: number): SystemMessage {
  return { role: "system", content, sections: { ...sections }, toolsAdded: [...tools], timestamp };
}

/** The patch that gives `current` the wanted sections and tools; undefined if it has them. */
export function systemPatch(current: SystemState, wanted: Omit<SystemState, "content">): SystemMessage | undefined {
  const sections = [
    ...Object.keys(current.sections).flatMap((name) => (name in wanted.sections ? [] : [[name, null] as const])),
    ...Object.entries(wanted.sections).filter(([name, text]) => current.sections[name] !== text),
  ];
  const declared = new Map(current.tools.map((tool) => [tool.name, tool]));
  const toolsAdded = wanted.tools.filter((tool) => !Bun.deepEquals(declared.get(tool.name), tool));
  const toolsRemoved = [...declared.keys()]
    .filter((name) => !wanted.tools.some((tool) => tool.name === name))
    .map((name) => ({ name }));
  if (sections.length + toolsAdded.length + toolsRemoved.length === 0) return undefined;
  return {
    role: "system",
    content: "",
    ...(sections.length > 0 && { sections: Object.fromEntries(sections) }),
    ...(toolsAdded.length > 0 && { toolsAdded }),
    ...(toolsRemoved.length > 0 && { toolsRemoved }),
    timestamp: Date.now(),
  };
}

function paragraphs(texts: string[]): string {
  return texts.filter(Boolean).join("\n\n");
}
