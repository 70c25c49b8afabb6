// Runs tool calls in three stages: prepare (find, parse, ask the guards), execute, finalize (hooks, mask, size limit).

import { withAbortGrace } from "../../../platform/abort-grace.ts";
import { messageOf } from "../../../platform/errors.ts";
import { isTooDeep, MAX_JSON_DEPTH } from "../../../platform/json-depth.ts";
import { refusePlaceholders } from "../../../platform/secrets/masker.ts";
import { type ToolCall, type ToolResultMessage, textBlock } from "../../../providers/messages.ts";
import type { ToolEnvironment } from "../../../tools/environment.ts";
import { spillOversized } from "../../../tools/output/oversized-result.ts";
import {
  ArgumentError,
  errorResult,
  type Tool,
  type ToolInput,
  type ToolKind,
  type ToolResult,
} from "../../../tools/tool.ts";
import type { NestedCallOptions } from "../../extensions/api/tools.ts";
import type { CallIdentity } from "../output-events.ts";
import type { ToolBatch } from "../run/loop.ts";
import type { Recorder } from "../run/recorder.ts";
import type { SessionScope } from "../scope.ts";
import { oncePerPath } from "./guard-inputs.ts";
import type { ToolRegistry } from "./tool-registry.ts";
import { executeNearSecrets, restoresSecrets } from "./tool-secrets.ts";

interface Call {
  identity: CallIdentity;
  args: ToolInput;
  /** One that the session does not have, such as a side agent's. */
  tool?: Tool;
  /** Why it cannot be run, if that is known from the start. */
  fault?: string;
  signal: AbortSignal;
  onUpdate?(partial: ToolResult): void;
}

type Prepared = { call: Call } & ({ tool: Tool; input: ToolInput; unused: string[] } | { refusal: ToolResult });

interface Finished {
  identity: CallIdentity;
  result: ToolResult;
  durationMs: number;
}

export class ToolExecutor {
  private nestedCalls = 0;

  constructor(
    private readonly parts: SessionScope & { registry: ToolRegistry; environment: ToolEnvironment; recorder: Recorder },
  ) {}

  /** Results are recorded in the model's order, each as soon as it can be, so that a crash loses the fewest. */
  async runBatch(toolCalls: readonly ToolCall[], signal: AbortSignal): Promise<ToolBatch> {
    const calls = toolCalls.map((toolCall) => this.callOf(toolCall, signal));
    const batch: ToolBatch = { results: [], terminate: true };
    const kindOf = (toolName: string): ToolKind | undefined => this.parts.registry.find(toolName)?.kind;
    let hasFailedEdit = false;
    for (const group of this.groups(calls)) {
      const prepared: Prepared[] = [];
      for (const call of group) {
        // It would test, or commit, the files as they were.
        const isMoot = hasFailedEdit && kindOf(call.identity.toolName) === "execute";
        prepared.push(
          await this.prepare(isMoot ? { ...call, fault: "Not run, since an edit before it failed." } : call),
        );
      }
      for (const running of prepared.map((each) => this.run(each))) {
        const finished = await running;
        hasFailedEdit ||= finished.result.isError === true && kindOf(finished.identity.toolName) === "edit";
        batch.terminate &&= finished.result.terminate === true;
        batch.results.push(await this.parts.recorder.record(resultMessage(finished, toolCalls[batch.results.length])));
      }
    }
    return batch;
  }

  /** A call made by another tool. It meets the same guards, but its result goes to that tool alone. */
  async runNested(
    parentToolCallId: string,
    toolName: string,
    args: ToolInput,
    options: NestedCallOptions & { tool?: Tool },
  ): Promise<ToolResult> {
    const identity = { toolCallId: `${parentToolCallId}/${++this.nestedCalls}`, toolName, parentToolCallId };
    const signal = options.signal ?? new AbortController().signal;
    return (await this.run(await this.prepare({ ...options, identity, args, signal }))).result;
  }

  private callOf(toolCall: ToolCall, signal: AbortSignal): Call {
    const { name, arguments: args } = this.parts.registry.resolve(toolCall);
    return { identity: { toolCallId: toolCall.id, toolName: name }, args, fault: toolCall.argumentsError, signal };
  }

  /** Calls take effect in the order sent, so only neighbours that cannot affect each other run together. */
  private groups(calls: readonly Call[]): Call[][] {
    const tools = calls.map(({ identity }) => this.parts.registry.find(identity.toolName));
    const inOrder = tools.some((tool) => tool?.executionMode === "sequential");
    const overlaps = tools.map((tool) => !inOrder && (tool?.readOnly || tool?.executionMode === "parallel"));
    const groups: Call[][] = [];
    for (const [index, call] of calls.entries()) {
      if (overlaps[index] && overlaps[index - 1]) groups.at(-1)?.push(call);
      else groups.push([call]);
    }
    return groups;
  }

  private async prepare(call: Call): Promise<Prepared> {
    const { identity, args, fault } = call;
    await this.parts.publish({ type: "tool_execution_start", ...identity, args });
    if (fault) return { call, refusal: errorResult(fault) };
    try {
      this.parts.log.flush();
      const tool =
        call.tool ?? this.parts.registry.require(identity.toolName, identity.parentToolCallId ? "tool" : "model");
      // A model's call that only reads runs without the arguments that the tool lacks, which often saves a request.
      const unused: string[] = [];
      // Guards may change the input in place, which must not rewrite history.
      const input = tool.parse(structuredClone(args), tool.readOnly && !identity.parentToolCallId ? unused : undefined);
      if (!restoresSecrets(tool)) refusePlaceholders(input);
      const refusal = await this.askGuards(call, tool, input);
      return refusal ? { call, refusal } : { call, tool, input, unused };
    } catch (error) {
      return { call, refusal: this.failure(identity, error) };
    }
  }

  /** The result of a call that an extension blocks. A call that changes several files is shown once for each. */
  private async askGuards({ identity, signal }: Call, tool: Tool, input: ToolInput): Promise<ToolResult | undefined> {
    const { host } = this.parts;
    if (!host.has("tool_call")) return undefined;
    const facts = factsOf(tool, input);
    const twin = this.parts.registry.twinOf(tool, facts.paths);
    for (const guarded of oncePerPath(input, facts.paths)) {
      if (signal.aborted) break;
      const event = { type: "tool_call", ...identity, ...facts, input: guarded } as const;
      let verdict = await host.emit(event);
      if (twin && !verdict?.block) verdict = await host.emit({ ...event, toolName: twin, aliasOf: tool.name });
      if (!verdict?.block) continue;
      const refusal = errorResult(verdict.reason ?? "An extension blocked this call. Do not try it again.");
      return verdict.terminate ? { ...refusal, terminate: true } : refusal;
    }
    return undefined;
  }

  private async run(prepared: Prepared): Promise<Finished> {
    const { identity } = prepared.call;
    const startedAt = performance.now();
    const raw =
      "refusal" in prepared
        ? prepared.refusal
        : withUnused(await this.execute(prepared.call, prepared.tool, prepared.input), prepared.unused);
    const durationMs = Math.round(performance.now() - startedAt);
    const masked = this.parts.secrets.mask(raw);
    const result = identity.parentToolCallId
      ? masked
      : spillOversized(masked, identity.toolName, this.parts.environment.spills);
    const { isError = false, ...shown } = result;
    await this.parts.publish({ type: "tool_execution_end", ...identity, result: shown, isError, durationMs });
    return { identity, result, durationMs };
  }

  private async execute({ identity, args, signal, onUpdate }: Call, tool: Tool, input: ToolInput): Promise<ToolResult> {
    const { host } = this.parts;
    if (!signal.aborted && host.has("before_tool_run")) {
      await host.emit({ type: "before_tool_run", ...identity, ...factsOf(tool, input), input });
    }
    if (signal.aborted) return errorResult("Not run: the user stopped the agent first.");
    let running = true;
    const report = (partial: ToolResult): void => {
      if (!running || isTooDeep(partial)) return;
      const partialResult = this.parts.secrets.mask(partial);
      onUpdate?.(partialResult);
      void this.parts.publish({ type: "tool_execution_update", ...identity, args, partialResult });
    };
    const isForProgram = identity.parentToolCallId !== undefined;
    const invocation = { toolCallId: identity.toolCallId, signal, isForProgram, onUpdate: report };
    const execution = async (): Promise<ToolResult> => executeNearSecrets(tool, input, invocation, this.parts.secrets);
    const result = await resultOf(execution(), signal).catch((error) => this.failure(identity, error));
    running = false;
    const isError = result.isError ?? false;
    const patch = await this.parts.host.emit({ type: "tool_result", ...identity, ...result, input, isError });
    return { ...result, ...patch };
  }

  /** A model that has not been shown a tool's arguments is shown them with its mistake. */
  private failure({ toolName, parentToolCallId }: CallIdentity, error: unknown): ToolResult {
    const { registry } = this.parts;
    const tool = error instanceof ArgumentError && !parentToolCallId ? registry.find(toolName) : undefined;
    if (!tool || registry.declared.some(({ name }) => name === toolName)) return errorResult(messageOf(error));
    return errorResult(`${messageOf(error)}\n\n${tool.description}\nArguments: ${JSON.stringify(tool.parameters)}`);
  }
}

function factsOf(tool: Tool, input: ToolInput): { kind: ToolKind; readOnly: boolean; paths: readonly string[] } {
  return { kind: tool.kind ?? "other", readOnly: tool.readOnly ?? false, paths: tool.paths?.(input) ?? [] };
}

function withUnused(result: ToolResult, unused: readonly string[]): ToolResult {
  if (unused.length === 0) return result;
  const note = textBlock(`[The tool does not take ${unused.join(", ")}, and ran without.]`);
  return { ...result, content: [...result.content, note] };
}

/** A tool that takes no notice of an abort is left behind. */
async function resultOf(execution: Promise<ToolResult>, signal: AbortSignal): Promise<ToolResult> {
  const result = await withAbortGrace(execution, signal);
  if (isTooDeep(result)) return errorResult(`The tool ran, but its result is over ${MAX_JSON_DEPTH} levels deep.`);
  return result ?? errorResult("The user stopped this call. It did not end, so its effects are unknown.");
}

/** It bears the name that the model sent, since some vendors pair a result with its call by that. */
function resultMessage({ identity, result, durationMs }: Finished, sent: ToolCall | undefined): ToolResultMessage {
  const toolName = sent?.name ?? identity.toolName;
  const { content, details, usage, isError = false } = result;
  const optional = { ...(details !== undefined && { details }), ...(usage && { usage }) };
  return {
    role: "toolResult",
    ...identity,
    toolName,
    content,
    ...optional,
    isError,
    durationMs,
    timestamp: Date.now(),
  };
}
