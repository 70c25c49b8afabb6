import type { ToolCall } from "../../messages.ts";
import type { MessageBuilder } from "../../request/message-builder.ts";
import { isWholeObject } from "../../request/tool-arguments.ts";
import { grammarArguments } from "../constrained-tools.ts";
import type { Decoder, WireRequest } from "../wire.ts";
import { type Chunk, type Delta, type Part, REASONING_FIELDS, type ToolCallDelta, type WireUsage } from "./format.ts";
import { mergeDetail, type ReasoningRecord, toSignature } from "./reasoning.ts";
import { ThinkTagReader } from "./think-tags.ts";

export function decoder(builder: MessageBuilder, request: WireRequest): Decoder<Chunk> {
  const content = new ThinkTagReader(builder);
  const calls: { index: number | undefined; hasId: boolean; block: ToolCall }[] = [];
  const reasoning: ReasoningRecord = {};
  let refusal = "";

  function accept(chunk: Chunk): void {
    const choice = chunk.choices?.[0];
    const usage = chunk.usage ?? choice?.usage;
    if (!builder.message.responseId) builder.setOrigin(chunk.id, chunk.model);
    if (usage) acceptUsage(builder, usage);
    if (choice?.delta) acceptDelta(choice.delta);
    if (choice?.finish_reason) builder.stop(choice.finish_reason);
  }

  function acceptDelta(delta: Delta): void {
    // Some servers send the same reasoning under two names.
    const field = REASONING_FIELDS.find((name) => delta[name]);
    reasoning.field ??= field;
    if (field) builder.write("thinking", delta[field] ?? "");
    for (const piece of delta.reasoning_details ?? []) mergeDetail(reasoning, piece);
    if (delta.reasoning_opaque) reasoning.opaque = delta.reasoning_opaque;
    if (delta.refusal) refusal += delta.refusal;
    if (Array.isArray(delta.content)) for (const part of delta.content) acceptPart(builder, part);
    else if (delta.content) content.write(delta.content);
    delta.tool_calls?.forEach(acceptCall);
  }

  function acceptCall(delta: ToolCallDelta): void {
    const name = delta.function?.name ?? delta.custom?.name ?? "";
    const block = continuedCall(delta, name) ?? startCall(delta, name);
    block.name ||= name;
    builder.sign(block, delta.extra_content?.google?.thought_signature);
    const args = delta.function?.arguments ?? delta.custom?.input ?? "";
    builder.append(block, typeof args === "string" ? args : JSON.stringify(args));
  }

  /**
   * Some servers leave out the index or the id, some number every call 0, and some repeat the name in each piece.
   * So a name starts a new call if it has a new id, if it has no index, or if nothing else could end the last call.
   */
  function continuedCall({ index, id }: ToolCallDelta, name: string): ToolCall | undefined {
    const candidates = calls.filter((call) => call.index === (index ?? undefined));
    const named = id && candidates.findLast(({ block }) => block.id === id);
    if (named) return named.block;
    const last = candidates.at(-1);
    if (!name || !last?.block.name) return last?.block;
    const isNew = id || last.index === undefined || (!last.hasId && isWholeObject(builder.textOf(last.block)));
    return isNew ? undefined : last.block;
  }

  function startCall({ index, id, custom }: ToolCallDelta, name: string): ToolCall {
    content.flush();
    const block = builder.startToolCall(id, name, custom && (grammarArguments(request).get(name) ?? "input"));
    calls.push({ index: index ?? undefined, hasId: Boolean(id), block });
    return block;
  }

  function finish(): void {
    content.flush();
    if (refusal) builder.stop("refusal", refusal);
    if (!builder.finish && request.compat.supportsFinishReason === false) builder.stop("stop");
    const signature = toSignature(reasoning);
    const block = builder.message.content.find(({ type }) => type === "thinking");
    if (signature) builder.sign(block ?? builder.start("thinking"), signature);
  }

  return { accept, finish };
}

function acceptPart(builder: MessageBuilder, part: Part): void {
  if (part.type === "text" && part.text) builder.write("text", part.text);
  const thought = part.type === "thinking" && part.thinking.map(({ text = "" }) => text).join("");
  if (thought) builder.write("thinking", thought);
}

function acceptUsage(builder: MessageBuilder, usage: WireUsage): void {
  const details = usage.prompt_tokens_details;
  const cacheRead =
    details?.cached_tokens ?? usage.prompt_cache_hit_tokens ?? usage.cached_tokens ?? usage.num_cached_tokens ?? 0;
  const cacheWrite = details?.cache_write_tokens ?? 0;
  const input = Math.max(0, (usage.prompt_tokens ?? 0) - cacheRead - cacheWrite);
  const reasoning = usage.completion_tokens_details?.reasoning_tokens || undefined;
  const counts = { input, output: usage.completion_tokens ?? 0, cacheRead, cacheWrite, reasoning };
  builder.setUsage(counts, typeof usage.cost === "number" ? usage.cost : undefined);
}
