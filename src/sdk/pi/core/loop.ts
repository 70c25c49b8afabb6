// pi's bare agent loop, on ours. It has no retries or compaction. Our tools ask the session's guards themselves.

import { messageOf } from "../../../platform/errors.ts";
import { refusePlaceholders } from "../../../platform/secrets/masker.ts";
import {
  type AssistantMessage,
  emptyUsage,
  type Message,
  type ToolCall,
  type ToolResultMessage,
  toolCallsOf,
} from "../../../providers/messages.ts";
import type { Model } from "../../../providers/model.ts";
import type { StreamOptions } from "../../../providers/stream.ts";
import { type Recorded, runLoop } from "../../../runtime/agent/run/loop.ts";
import { LoopDetector } from "../../../runtime/agent/run/loop-detector.ts";
import { EventStream } from "../../../runtime/extensions/models/event-stream.ts";
import { contextOf } from "../../../runtime/extensions/models/model-registry.ts";
import { type AgentMessage, convertToLlm } from "../../../runtime/session/messages.ts";
import { errorResult, type ToolResult } from "../../../tools/tool.ts";
import { masked, stream } from "../ai/requests.ts";
import { toToolDeclaration, validateToolCall } from "../ai/transcript.ts";
import { unguardedCall, type WrappableTool } from "../tools/definition.ts";

type Hook<Result> = (facts: object, signal: AbortSignal) => Bun.MaybePromise<Result | undefined>;
type Emit = (event: AgentEvent) => Bun.MaybePromise<void>;

export type AgentEvent = { type: string; message?: AgentMessage; [fact: string]: unknown };
export type StreamFn = (...request: Parameters<typeof stream>) => Bun.MaybePromise<ReturnType<typeof stream>>;

export interface AgentContext {
  systemPrompt?: string;
  messages: AgentMessage[];
  tools?: WrappableTool[];
}

export interface LoopConfig extends StreamOptions {
  model: Model;
  convertToLlm?(messages: AgentMessage[]): Bun.MaybePromise<Message[]>;
  transformContext?(messages: AgentMessage[], signal: AbortSignal): Bun.MaybePromise<AgentMessage[]>;
  getApiKey?(provider: string): Bun.MaybePromise<string | undefined>;
  getSteeringMessages?(): Bun.MaybePromise<AgentMessage[]>;
  getFollowUpMessages?(): Bun.MaybePromise<AgentMessage[]>;
  beforeToolCall?: Hook<{ block?: boolean; reason?: string; terminate?: boolean }>;
  afterToolCall?: Hook<Partial<ToolResult>>;
  finishTurn?: Hook<{ action: "continue" | "end" }>;
  /** What `finishTurn` was in pi's older releases. */
  shouldStopAfterTurn?: Hook<boolean>;
}

/** Returns the messages that the run added. */
export async function runAgentLoop(
  prompts: AgentMessage[],
  given: AgentContext,
  config: LoopConfig,
  emit: Emit,
  callerSignal?: AbortSignal,
  streamFn: StreamFn = stream,
): Promise<AgentMessage[]> {
  const ended = new AbortController();
  const signal = AbortSignal.any(callerSignal ? [callerSignal, ended.signal] : [ended.signal]);
  const context = { ...given, messages: [...given.messages] };
  const newMessages: AgentMessage[] = [];
  const loops = new LoopDetector();
  let assistantMessage: AssistantMessage | undefined;

  async function record<Kind extends AgentMessage>(message: Kind, isStarted = false): Promise<Recorded<Kind>> {
    if (!isStarted) await emit({ type: "message_start", message });
    context.messages.push(message);
    newMessages.push(message);
    await emit({ type: "message_end", message });
    return { message, entryId: "" };
  }

  async function respond(): Promise<Recorded<AssistantMessage>> {
    const shown = (await config.transformContext?.(context.messages, signal)) ?? context.messages;
    const transcript = masked({
      systemPrompt: context.systemPrompt ?? contextOf({ messages: shown.filter(isSystem) }).systemPrompt,
      tools: context.tools?.map(toToolDeclaration),
      messages: await (config.convertToLlm ?? convertToLlm)(shown.filter((message) => !isSystem(message))),
    });
    const apiKey = (await config.getApiKey?.(config.model.provider)) ?? config.apiKey;
    const events = await streamFn(config.model, transcript, { ...config, apiKey, signal });
    let isStarted = false;
    for await (const event of events) {
      if (!("partial" in event)) continue;
      const type = isStarted ? "message_update" : "message_start";
      await emit({ type, message: event.partial, assistantMessageEvent: event });
      isStarted = true;
    }
    assistantMessage = await events.result();
    return record(assistantMessage, isStarted);
  }

  async function execute(toolCall: ToolCall, onUpdate: (partial: ToolResult) => void): Promise<ToolResult> {
    signal.throwIfAborted();
    const args = validateToolCall(context.tools ?? [], toolCall);
    refusePlaceholders(args);
    const facts = { assistantMessage, toolCall, args, context };
    const { block, reason = "The call was blocked.", terminate } = (await config.beforeToolCall?.(facts, signal)) ?? {};
    if (block) return { ...errorResult(reason), terminate };
    const tool = context.tools?.find(({ name }) => name === toolCall.name);
    const result = await unguardedCall
      .run(true, async () => tool?.execute(toolCall.id, args, signal, onUpdate))
      .catch(asResult);
    const change = await config.afterToolCall?.({ ...facts, result, isError: result?.isError === true }, signal);
    return { content: [], ...result, ...change };
  }

  async function runTool(toolCall: ToolCall): Promise<Recorded<ToolResultMessage> & { terminate?: boolean }> {
    const names = { toolCallId: toolCall.id, toolName: toolCall.name };
    const started = { ...names, args: toolCall.arguments };
    await emit({ type: "tool_execution_start", ...started });
    const onUpdate = (partialResult: ToolResult): void =>
      void emit({ type: "tool_execution_update", ...started, partialResult });
    const began = Date.now();
    const result = await execute(toolCall, onUpdate).catch(asResult);
    const times = { durationMs: Date.now() - began, timestamp: Date.now() };
    const { terminate, isError = false, ...rest } = result;
    await emit({ type: "tool_execution_end", ...names, result, isError });
    return { ...(await record({ role: "toolResult", ...names, ...rest, isError, ...times })), terminate };
  }

  await emit({ type: "agent_start" });
  await runLoop(
    [...prompts, ...((await config.getSteeringMessages?.()) ?? [])],
    {
      async startTurn(_index, incoming) {
        await emit({ type: "turn_start" });
        for (const message of incoming) await record(message);
      },
      respond,
      async runTools(calls) {
        const results = [];
        for (const call of calls) results.push(await runTool(call));
        return { results, terminate: results.every(({ terminate }) => terminate) };
      },
      async endTurn({ answer: { message }, results }) {
        const turn = { message, toolResults: results.map((result) => result.message) };
        const facts = { ...turn, context, newMessages };
        const action = (await config.finishTurn?.(facts, signal))?.action;
        await emit({ type: "turn_end", ...turn });
        loops.observe(toolCallsOf(message), turn.toolResults);
        const errorMessage = loops.verdict;
        if (errorMessage)
          await record({ ...message, content: [], usage: emptyUsage(), stopReason: "error", errorMessage });
        if (errorMessage || action === "end" || (await config.shouldStopAfterTurn?.(facts, signal))) ended.abort();
        return action === "continue";
      },
      takeSteering: () => config.getSteeringMessages?.() ?? [],
      takeFollowUps: () => config.getFollowUpMessages?.() ?? [],
    },
    signal,
  );
  await emit({ type: "agent_end", messages: newMessages });
  return newMessages;
}

export function agentLoop(
  prompts: AgentMessage[],
  context: AgentContext,
  config: LoopConfig,
  signal?: AbortSignal,
  streamFn?: StreamFn,
): EventStream<AgentEvent, AgentMessage[]> {
  const events = new EventStream<AgentEvent, AgentMessage[]>();
  return events.endWith(runAgentLoop(prompts, context, config, (event) => events.push(event), signal, streamFn));
}

export const agentLoopContinue = agentLoop.bind(undefined, []);
export const runAgentLoopContinue = runAgentLoop.bind(undefined, []);

const isSystem = (message: AgentMessage) => message.role === "system";
const asResult = (error: unknown): ToolResult => errorResult(messageOf(error));
