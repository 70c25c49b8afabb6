// Tools that are not declared to the model are reached through two that never change, so that the prompt cache holds.

import { isJsonObject } from "../platform/json-file.ts";
import type { ToolCall } from "../providers/messages.ts";
import { unquote } from "./arguments/coerce.ts";

export const CALL_TOOL = "call_tool";
export const GATEWAY_TOOLS: readonly string[] = ["tool_search", CALL_TOOL];

export type NamedCall = Pick<ToolCall, "name" | "arguments">;

/** The call that a `call_tool` carries, or else the call itself. */
export function unwrapCall(call: NamedCall): NamedCall {
  const { name, arguments: given, ...beside } = call.arguments;
  // Given an object with no declared fields, many models send it as JSON text, and some put its fields beside `name`.
  const inner = unquote(given ?? {});
  if (call.name !== CALL_TOOL || typeof name !== "string" || !isJsonObject(inner)) return call;
  return { name, arguments: { ...beside, ...inner } };
}
