// Drives `atomic --mode rpc` in a child process. It runs on Node as well as on Bun, so it imports only types of ours.

import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import type { JsonObject } from "../platform/json-file.ts";
import type { ImageContent } from "../providers/messages.ts";
import type { Model, ThinkingLevel } from "../providers/model.ts";
import type { SessionStats } from "../runtime/agent/agent-session.ts";
import type { WireEvent } from "../runtime/agent/events.ts";
import type { Disposition } from "../runtime/agent/inbox.ts";
import type { CycleResult } from "../runtime/agent/model-selection.ts";
import type { QueueContents } from "../runtime/agent/run/queues.ts";
import type { CompactionResult } from "../runtime/compaction/types.ts";
import type { QueueMode } from "../runtime/config/settings.ts";
import type { Cancellable } from "../runtime/extensions/api/context.ts";
import type { CommandInfo } from "../runtime/extensions/api/extension-api.ts";
import type { ExtensionError } from "../runtime/extensions/frontend.ts";
import type { UiRequest } from "../runtime/extensions/ui/rpc-ui.ts";
import type { SessionEntry } from "../runtime/session/entries.ts";
import type { AgentMessage, BashResult } from "../runtime/session/messages.ts";
import type { SessionTreeNode } from "../runtime/session/tree.ts";

export interface RpcClientOptions {
  /** The program to run; by default `atomic` on PATH. */
  cliPath?: string;
  cwd?: string;
  /** Added to this process's environment. */
  env?: Record<string, string | undefined>;
  provider?: string;
  model?: string;
  /** Further options for the command line. */
  args?: readonly string[];
}

export interface RpcState {
  model?: Model;
  thinkingLevel: ThinkingLevel;
  isStreaming: boolean;
  isCompacting: boolean;
  steeringMode: QueueMode;
  followUpMode: QueueMode;
  sessionFile?: string;
  /** Atomic's name for `sessionFile`. */
  sessionLocation?: string;
  sessionId: string;
  sessionName?: string;
  autoCompactionEnabled: boolean;
  messageCount: number;
  pendingMessageCount: number;
}

export type RpcEvent =
  | WireEvent
  | UiRequest
  | ({ type: "extension_error" } & ExtensionError)
  | { type: "bash_execution_update"; id?: string; delta: string };

type RpcResponse = { type: "response"; id?: string } & (
  | { success: true; data?: unknown }
  | { success: false; error: string }
);

const STDERR_KEPT_CHARS = 16_000;

export class RpcClient {
  readonly #options: RpcClientOptions;
  /** Has each `event`, each response under its id, and an `error` when the process ends, which ends every wait. */
  readonly #records = new EventEmitter().setMaxListeners(0).on("error", () => {});
  #child: ChildProcessWithoutNullStreams | undefined;
  #stderr = "";
  #lastId = 0;

  constructor(options: RpcClientOptions = {}) {
    this.#options = options;
  }

  /** Resolves once the agent answers. */
  async start(): Promise<void> {
    if (this.#child) throw new Error("The client has been started already.");
    const { cliPath = "atomic", cwd, env, provider, model, args = [] } = this.#options;
    const choice = [...(provider ? ["--provider", provider] : []), ...(model ? ["--model", model] : [])];
    const child = spawn(cliPath, ["--mode", "rpc", ...choice, ...args], { cwd, env: { ...process.env, ...env } });
    this.#child = child;

    let partial = "";
    child.stdout.setEncoding("utf8").on("data", (chunk: string) => {
      const [head = "", ...rest] = chunk.split("\n");
      const lines = [partial + head, ...rest];
      partial = lines.pop() ?? "";
      for (const line of lines) this.#receive(JSON.parse(line));
    });
    child.stderr.setEncoding("utf8").on("data", (chunk: string) => {
      this.#stderr = (this.#stderr + chunk).slice(-STDERR_KEPT_CHARS);
    });
    // A write to a process that has gone is reported by "close", with the reason.
    child.stdin.on("error", () => {});
    child.on("error", (error) => this.#ended(`${cliPath} could not be started: ${error.message}`));
    child.on("close", (code, signal) =>
      this.#ended(`${cliPath} ended (${signal ?? `exit code ${code}`}). ${this.#stderr}`),
    );
    await this.getState();
  }

  /** Stops any run, and resolves once the process has gone. */
  async stop(): Promise<void> {
    if (!this.#child) return;
    this.#child.stdin.end();
    await once(this.#child, "close");
  }

  getStderr(): string {
    return this.#stderr;
  }

  onEvent(listener: (event: RpcEvent) => void): () => void {
    this.#records.on("event", listener);
    return () => void this.#records.off("event", listener);
  }

  /** Sends any command of docs/rpc.md, and resolves with its `data`. */
  async request<Data = void>(type: string, parameters: object = {}): Promise<Data> {
    const id = String(++this.#lastId);
    const answer = this.#next(id);
    this.#write({ ...parameters, id, type });
    const [response] = (await answer) as [RpcResponse];
    if (response.success) return response.data as Data;
    throw new Error(response.error);
  }

  /** Answers an `extension_ui_request`, with `value`, `confirmed` or `cancelled`. */
  respondToDialog(id: string, answer: JsonObject): void {
    this.#write({ ...answer, id, type: "extension_ui_response" });
  }

  /** The events from now until the agent settles. */
  collectEvents(timeoutMs?: number): Promise<RpcEvent[]> {
    return this.#eventsUntilSettled(async () => true, timeoutMs);
  }

  async waitForIdle(timeoutMs?: number): Promise<void> {
    await this.#eventsUntilSettled(async () => (await this.getState()).isStreaming, timeoutMs);
  }

  promptAndWait(message: string, images?: ImageContent[], timeoutMs?: number): Promise<RpcEvent[]> {
    const starts = async (): Promise<boolean> =>
      (await this.prompt(message, images)) !== "handled" || (await this.getState()).isStreaming;
    return this.#eventsUntilSettled(starts, timeoutMs);
  }

  /** Resolves once the prompt is accepted; its outcome comes as events. */
  prompt = (message: string, images?: ImageContent[], streamingBehavior?: "steer" | "followUp") =>
    this.#field<Disposition>("disposition", "prompt", { message, images, streamingBehavior });
  steer = (message: string, images?: ImageContent[]) =>
    this.#field<Disposition>("disposition", "steer", { message, images });
  followUp = (message: string, images?: ImageContent[]) =>
    this.#field<Disposition>("disposition", "follow_up", { message, images });
  abort = () => this.request("abort");
  abortRetry = () => this.request("abort_retry");
  clearQueue = () => this.request<QueueContents>("clear_queue");
  bash = (command: string) => this.request<BashResult>("bash", { command });
  abortBash = () => this.request("abort_bash");
  compact = (customInstructions?: string) => this.request<CompactionResult>("compact", { customInstructions });

  getState = () => this.request<RpcState>("get_state");
  getMessages = () => this.#field<AgentMessage[]>("messages", "get_messages");
  getLastAssistantText = () => this.#field<string | undefined>("text", "get_last_assistant_text");
  getSessionStats = () => this.request<SessionStats>("get_session_stats");
  getEntries = (since?: string) =>
    this.request<{ entries: SessionEntry[]; leafId: string | null }>("get_entries", { since });
  getTree = () => this.request<{ tree: SessionTreeNode[]; leafId: string | null }>("get_tree");
  getForkMessages = () => this.#field<{ entryId: string; text: string }[]>("messages", "get_fork_messages");
  getCommands = () => this.#field<CommandInfo[]>("commands", "get_commands");

  getAvailableModels = () => this.#field<Model[]>("models", "get_available_models");
  setModel = (provider: string, modelId: string) => this.request<Model>("set_model", { provider, modelId });
  cycleModel = () => this.request<CycleResult | null>("cycle_model");
  getAvailableThinkingLevels = () => this.#field<ThinkingLevel[]>("levels", "get_available_thinking_levels");
  setThinkingLevel = (level: ThinkingLevel) => this.request("set_thinking_level", { level });
  cycleThinkingLevel = () => this.request<{ level: ThinkingLevel } | null>("cycle_thinking_level");
  setSteeringMode = (mode: QueueMode) => this.request("set_steering_mode", { mode });
  setFollowUpMode = (mode: QueueMode) => this.request("set_follow_up_mode", { mode });
  setAutoCompaction = (enabled: boolean) => this.request("set_auto_compaction", { enabled });
  setAutoRetry = (enabled: boolean) => this.request("set_auto_retry", { enabled });

  newSession = (parentSession?: string) => this.request<Cancellable>("new_session", { parentSession });
  switchSession = (sessionPath: string) => this.request<Cancellable>("switch_session", { sessionPath });
  fork = (entryId: string) => this.request<Cancellable & { text?: string }>("fork", { entryId });
  clone = () => this.request<Cancellable>("clone");
  setSessionName = (name: string) => this.request("set_session_name", { name });
  exportHtml = (outputPath?: string) => this.request<{ path: string }>("export_html", { outputPath });

  async #field<Value>(name: string, type: string, parameters?: object): Promise<Value> {
    return (await this.request<JsonObject>(type, parameters))[name] as Value;
  }

  /** `isBusy` runs once we are listening; false means that no `agent_settled` will come. */
  async #eventsUntilSettled(isBusy: () => Promise<boolean>, timeoutMs: number | undefined): Promise<RpcEvent[]> {
    const over = new AbortController();
    const settled = this.#next("agent_settled", over.signal);
    const late = new Error(`The agent did not settle within ${timeoutMs} ms.`);
    const timer = timeoutMs && setTimeout(() => over.abort(late), timeoutMs);
    const events: RpcEvent[] = [];
    const unsubscribe = this.onEvent((event) => {
      // One read may also hold the start of the next run.
      if (events.at(-1)?.type !== "agent_settled") events.push(event);
    });
    try {
      await Promise.race([settled, isBusy().then(async (busy) => busy && settled)]);
      return events;
    } catch (error) {
      throw over.signal.aborted ? late : error;
    } finally {
      clearTimeout(timer);
      unsubscribe();
      over.abort();
    }
  }

  #next(name: string, signal?: AbortSignal): Promise<unknown[]> {
    if (this.#child) return once(this.#records, name, { signal });
    throw new Error("The agent is not running. Call start() first.");
  }

  #write(record: object): void {
    this.#child?.stdin.write(`${JSON.stringify(record)}\n`);
  }

  #receive(record: RpcEvent | RpcResponse): void {
    if (record.type === "response") return void this.#records.emit(String(record.id), record);
    this.#records.emit("event", record);
    if (record.type === "agent_settled") this.#records.emit("agent_settled");
  }

  #ended(reason: string): void {
    this.#child = undefined;
    this.#records.emit("error", new Error(reason.trim()));
  }
}
