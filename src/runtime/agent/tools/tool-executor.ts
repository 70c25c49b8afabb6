// Runs tool calls in three stages: prepare (find, parse, ask the guards), execute, finalize (hooks, mask, size limit).

import { withAbortGrace } from "../../../platform/concurrency.ts";
import { messageOf } from "../../../platform/errors.ts";
import { isTooDeep, MAX_JSON_DEPTH } from "../../../platform/json-depth.ts";
import { refusePlaceholders } from "../../../platform/secrets/masker.ts";
import { type ToolCall, textBlock } from "../../../providers/messages.ts";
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
import type { ToolRegistry } from "./tool-registry.ts";
import { executeNearSecrets, restoresSecrets } from "./tool-secrets.ts";

interface Call {
  identity: CallIdentity;
  args: ToolInput;
  /** One that the session does not have, such as a side agent's. */
  tool?: Tool;
  signal: AbortSignal;
  onUpdate?(partial: ToolResult): void;
}

/** Runs the tool, or gives the reason why it may not run. */
type Prepared = () => Promise<ToolResult> | ToolResult;

export class ToolExecutor {
  private nestedCalls = 0;

  constructor(
    private readonly parts: SessionScope & { registry: ToolRegistry; environment: ToolEnvironment; recorder: Recorder },
  ) {}

  /** Results are recorded in the model's order, each as soon as it can be, so that a crash loses the fewest. */
  async runBatch(toolCalls: readonly ToolCall[], signal: AbortSignal): Promise<ToolBatch> {
    const { registry, recorder } = this.parts;
    const calls = toolCalls.map((sent) => {
      const { name: toolName, arguments: args } = registry.resolve(sent);
      return { sent, identity: { toolCallId: sent.id, toolName }, args, signal, found: registry.find(toolName) };
    });
    const batch: ToolBatch = { results: [], terminate: true };
    let hasFailedEdit = false;
    for (const group of inGroups(calls)) {
      const ready: ((typeof calls)[number] & { prepared: Prepared })[] = [];
      for (const call of group) {
        // It would test, or commit, the files as they were.
        const isMoot = hasFailedEdit && call.found?.kind === "execute";
        const fault = isMoot ? "Not run, since an edit before it failed." : call.sent.argumentsError;
        ready.push({ ...call, prepared: await this.prepare(call, fault) });
      }
      const started = ready.map((call) => ({ ...call, running: this.run(call.identity, call.prepared) }));
      for (const { sent, found, running } of started) {
        const [{ content, details, usage, isError = false, terminate }, durationMs] = await running;
        hasFailedEdit ||= isError && found?.kind === "edit";
        batch.terminate &&= terminate === true;
        // It bears the name that the model sent, since some vendors pair a result with its call by that.
        const answers = { role: "toolResult", toolCallId: sent.id, toolName: sent.name } as const;
        const outcome = { content, ...(details !== undefined && { details }), ...(usage && { usage }), isError };
        batch.results.push(await recorder.record({ ...answers, ...outcome, durationMs, timestamp: Date.now() }));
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
    const [result] = await this.run(identity, await this.prepare({ ...options, identity, args, signal }));
    return result;
  }

  private async prepare(call: Call, fault?: string): Promise<Prepared> {
    const { identity, args } = call;
    const caller = identity.parentToolCallId ? "tool" : "model";
    await this.parts.publish({ type: "tool_execution_start", ...identity, args });
    if (fault) return () => errorResult(fault);
    try {
      this.parts.log.flush();
      const tool = call.tool ?? this.parts.registry.require(identity.toolName, caller);
      // A model's call that only reads runs without the arguments that the tool lacks, which often saves a request.
      const unused: string[] = [];
      // Guards may change the input in place, which must not rewrite history.
      const input = tool.parse(structuredClone(args), tool.readOnly && caller === "model" ? unused : undefined);
      if (!restoresSecrets(tool)) refusePlaceholders(input);
      const refusal = await this.askGuards(call, tool, input);
      return async () => refusal ?? withUnused(await this.execute(call, tool, input), unused);
    } catch (error) {
      return () => this.failure(identity, error);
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

  private async run(identity: CallIdentity, prepared: Prepared): Promise<[ToolResult, durationMs: number]> {
    const { secrets, environment } = this.parts;
    const startedAt = performance.now();
    const raw = await prepared();
    const durationMs = Math.round(performance.now() - startedAt);
    const masked = secrets.mask(raw);
    const result = identity.parentToolCallId ? masked : spillOversized(masked, identity.toolName, environment.spills);
    const { isError = false, ...shown } = result;
    await this.parts.publish({ type: "tool_execution_end", ...identity, result: shown, isError, durationMs });
    return [result, durationMs];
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
    const execution = executeNearSecrets(tool, input, invocation, this.parts.secrets);
    const result = await resultOf(execution, signal).catch((error) => this.failure(identity, error));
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

/** Calls take effect in the order sent, so only neighbours that cannot affect each other run together. */
function inGroups<Each extends { found: Tool | undefined }>(calls: readonly Each[]): Each[][] {
  const inOrder = calls.some(({ found }) => found?.executionMode === "sequential");
  const overlaps = calls.map(({ found }) => !inOrder && (found?.readOnly || found?.executionMode === "parallel"));
  const groups: Each[][] = [];
  for (const [index, call] of calls.entries()) {
    if (overlaps[index] && overlaps[index - 1]) groups.at(-1)?.push(call);
    else groups.push([call]);
  }
  return groups;
}

/** `input` once for each path. What a guard changes in it, other than a `path` that was filled in, reaches the tool. */
function* oncePerPath(input: ToolInput, paths: readonly string[]): Generator<ToolInput> {
  if (paths.length === 0) yield input;
  for (const path of new Set(paths)) {
    const shown = path === input.path ? input : { ...input, path };
    yield shown;
    const { path: _filledIn, ...rest } = shown;
    Object.assign(input, rest);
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
