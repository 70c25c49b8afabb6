// How the ids and encrypted reasoning that OpenAI wants back are kept in a stored message.

import type { ResponseOutputMessage, ResponseReasoningItem } from "openai/resources/responses/responses";
import { tryOr } from "../../../platform/errors.ts";
import { type JsonObject, objectOf } from "../../../platform/json-file.ts";

type MessageOrigin = Partial<Pick<ResponseOutputMessage, "id" | "phase">>;

export function joinCallId(callId: string, itemId: string | undefined): string {
  return callId && itemId ? `${callId}|${itemId}` : callId;
}

export function splitCallId(id: string): { callId: string; itemId?: string } {
  const [callId = id, itemId] = id.split("|");
  return { callId, itemId };
}

export function messageSignature({ id, phase }: MessageOrigin): string {
  return JSON.stringify({ v: 1, id, phase: phase ?? undefined });
}

export function messageOrigin(signature: string | undefined): MessageOrigin {
  const { id, phase } = parseObject(signature) ?? { id: signature };
  return {
    id: typeof id === "string" ? id : undefined,
    phase: phase === "commentary" || phase === "final_answer" ? phase : undefined,
  };
}

/** Undefined for an item that is only an id: nothing is stored at the provider, so it could not be looked up. */
export function reasoningItem(signature: string | undefined): ResponseReasoningItem | undefined {
  const item: Partial<ResponseReasoningItem> = parseObject(signature) ?? {};
  if (!item.encrypted_content && !item.content?.length) return undefined;
  return { id: "", summary: [], ...item, type: "reasoning" };
}

function parseObject(text = ""): JsonObject | undefined {
  return text.startsWith("{") ? objectOf(tryOr(() => JSON.parse(text))) : undefined;
}
