import type { AgentOptions } from "../authoring.ts";

/** An agent that judges may run things, but is not given the means to put them right. */
export const JUDGE: AgentOptions<undefined> = { excludedTools: ["edit", "write"] };

/** A prompt: what to do, and then each piece of material that is there, between tags of its name. */
export function buildPrompt(instruction: string, material: Record<string, string | undefined>): string {
  const parts = Object.entries(material).flatMap(([tag, text]) => (text ? [`<${tag}>\n${text}\n</${tag}>`] : []));
  return [instruction, ...parts].join("\n\n");
}

export function bulleted(items: readonly string[]): string {
  return items.map((item) => `- ${item}`).join("\n");
}
