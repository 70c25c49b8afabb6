import {
  type AssistantMessage,
  blocksOf,
  type InputContent,
  type Message,
  type ToolResultMessage,
} from "../messages.ts";

/** Said for the model where a server will not let the user speak straight after a result. */
export const BRIDGE = "I have the results.";

/** For APIs in which the two sides strictly alternate. On the user's side, results come before anything else. */
export type Turn =
  | { role: "assistant"; content: AssistantMessage["content"] }
  | { role: "user"; results: ToolResultMessage[]; content: InputContent[] };

export function toTurns(messages: readonly Message[]): Turn[] {
  const turns: Turn[] = [];
  for (const message of messages) {
    let turn = turns.at(-1);
    if (message.role === "assistant") {
      if (turn?.role === "assistant") turn.content.push(...message.content);
      else turns.push({ role: "assistant", content: [...message.content] });
      continue;
    }
    if (turn?.role !== "user") {
      turn = { role: "user", results: [], content: [] };
      turns.push(turn);
    }
    if (message.role === "toolResult") turn.results.push(message);
    else turn.content.push(...blocksOf(message.content));
  }
  return turns;
}
