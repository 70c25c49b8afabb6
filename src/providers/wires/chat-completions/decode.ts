import type { ToolCall } from "../../messages.ts";
import type { FinishKind, MessageBuilder } from "../../request/message-builder.ts";
import { isWholeObject } from "../../request/tool-arguments.ts";
import { grammarArguments } from "../constrained-tools.ts";
import type { Decoder, WireRequest } from "../wire.ts";
import { type Chunk, type Delta, type Part, REASONING_FIELDS, type ToolCallDelta, type WireUsage } from "./format.ts";
import { mergeDetail, type ReasoningRecord, toSignature } from "./reasoning.ts";
import { ThinkTagReader } from "./think-tags.ts";

const FINISH_KINDS: Record<string, FinishKind> = {
  stop: "stop",
  end: "stop",
  eos: "stop",
  tool_calls: "stop",
  function_call: "stop",
  length: "length",
  model_length: "length",
  model_context_window_exceeded: "length",
  content_filter: "refusal",
  sensitive: "refusal",
  error: "transient",
  network_error: "transient",
  insufficient_system_resource: "transient",
};

export class ChatDecoder implements Decoder<Chunk> {
  readonly #builder: MessageBuilder;
  readonly #request: WireRequest;
  readonly #content: ThinkTagReader;
  readonly #calls: { index: number | undefined; hasId: boolean; block: ToolCall }[] = [];
  readonly #reasoning: ReasoningRecord = {};
  #refusal = "";

  constructor(builder: MessageBuilder, request: WireRequest) {
    this.#builder = builder;
    this.#request = request;
    this.#content = new ThinkTagReader(builder);
  }

  accept(chunk: Chunk): void {
    const choice = chunk.choices?.[0];
    const usage = chunk.usage ?? choice?.usage;
    if (!this.#builder.message.responseId) this.#builder.setOrigin(chunk.id, chunk.model);
    if (usage) this.#acceptUsage(usage);
    if (choice?.delta) this.#acceptDelta(choice.delta);
    if (choice?.finish_reason) this.#builder.stop(choice.finish_reason, FINISH_KINDS[choice.finish_reason]);
  }

  finish(): void {
    const builder = this.#builder;
    this.#content.flush();
    if (this.#refusal) builder.stop("refusal", "refusal", this.#refusal);
    if (!builder.finish && this.#request.compat.supportsFinishReason === false) builder.stop("stop", "stop");
    const signature = toSignature(this.#reasoning);
    if (!signature) return;
    const block = builder.message.content.find((candidate) => candidate.type === "thinking") ?? builder.startThinking();
    block.thinkingSignature = signature;
  }

  #acceptDelta(delta: Delta): void {
    // Some servers send the same reasoning under two names.
    const field = REASONING_FIELDS.find((name) => delta[name]);
    if (field) {
      this.#reasoning.field ??= field;
      this.#builder.write("thinking", delta[field] ?? "");
    }
    for (const piece of delta.reasoning_details ?? []) {
      this.#reasoning.details ??= [];
      mergeDetail(this.#reasoning.details, piece);
    }
    if (delta.reasoning_opaque) this.#reasoning.opaque = delta.reasoning_opaque;
    if (delta.refusal) this.#refusal += delta.refusal;
    if (Array.isArray(delta.content)) for (const part of delta.content) this.#acceptPart(part);
    else if (delta.content) this.#content.write(delta.content);
    for (const call of delta.tool_calls ?? []) this.#acceptCall(call);
  }

  #acceptPart(part: Part): void {
    if (part.type === "text" && part.text) this.#builder.write("text", part.text);
    const thought = part.type === "thinking" && part.thinking.map(({ text = "" }) => text).join("");
    if (thought) this.#builder.write("thinking", thought);
  }

  #acceptCall(delta: ToolCallDelta): void {
    const name = delta.function?.name ?? delta.custom?.name ?? "";
    const block = this.#continuedCall(delta, name) ?? this.#startCall(delta, name);
    block.name ||= name;
    const signature = delta.extra_content?.google?.thought_signature;
    if (signature) block.thoughtSignature = signature;
    const args = delta.function?.arguments ?? delta.custom?.input ?? "";
    this.#builder.append(block, typeof args === "string" ? args : JSON.stringify(args));
  }

  /**
   * Some servers leave out the index or the id, some number every call 0, and some repeat the name in each piece.
   * So a name starts a new call if it has a new id, if it has no index, or if nothing else could end the last call.
   */
  #continuedCall({ index, id }: ToolCallDelta, name: string): ToolCall | undefined {
    const candidates = this.#calls.filter((call) => call.index === (index ?? undefined));
    const named = id && candidates.findLast(({ block }) => block.id === id);
    if (named) return named.block;
    const last = candidates.at(-1);
    if (!name || !last?.block.name) return last?.block;
    const isNew = id || last.index === undefined || (!last.hasId && isWholeObject(this.#builder.textOf(last.block)));
    return isNew ? undefined : last.block;
  }

  #startCall({ index, id, custom }: ToolCallDelta, name: string): ToolCall {
    const textArgument = custom && (grammarArguments(this.#request).get(name) ?? "input");
    this.#content.flush();
    const block = this.#builder.startToolCall(id, name, textArgument);
    this.#calls.push({ index: index ?? undefined, hasId: Boolean(id), block });
    return block;
  }

  #acceptUsage(usage: WireUsage): void {
    const details = usage.prompt_tokens_details;
    const cacheRead =
      details?.cached_tokens ?? usage.prompt_cache_hit_tokens ?? usage.cached_tokens ?? usage.num_cached_tokens ?? 0;
    const cacheWrite = details?.cache_write_tokens ?? 0;
    const counts = {
      input: Math.max(0, (usage.prompt_tokens ?? 0) - cacheRead - cacheWrite),
      output: usage.completion_tokens ?? 0,
      cacheRead,
      cacheWrite,
      reasoning: usage.completion_tokens_details?.reasoning_tokens || undefined,
    };
    this.#builder.setUsage(counts, typeof usage.cost === "number" ? usage.cost : undefined);
  }
}
