import type { ModelRequest } from "./scripted-model.ts";

/** The text of every tool result in a request, oldest first. */
export function toolResults({ messages }: ModelRequest): string[] {
  return messages.filter(({ role }) => role === "tool").map(({ text }) => text);
}
