// Made from src/sdk/rpc-client.ts by `npm run generate`.
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
const STDERR_KEPT_CHARS = 16000;

export class RpcClient {
  #options;
  #records = new EventEmitter().setMaxListeners(0).on("error", () => {});
  #child;
  #stderr = "";
  #lastId = 0;
  constructor(options = {}) {
    this.#options = options;
  }
  async start() {
    if (this.#child)
      throw new Error("The client has been started already.");
    const { cliPath = "atomic", cwd, env, provider, model, args = [] } = this.#options;
    const choice = [...provider ? ["--provider", provider] : [], ...model ? ["--model", model] : []];
    const child = spawn(cliPath, ["--mode", "rpc", ...choice, ...args], { cwd, env: { ...process.env, ...env } });
    this.#child = child;
    let partial = "";
    child.stdout.setEncoding("utf8").on("data", (chunk) => {
      const [head = "", ...rest] = chunk.split(`
`);
      const lines = [partial + head, ...rest];
      partial = lines.pop() ?? "";
      for (const line of lines)
        this.#receive(JSON.parse(line));
    });
    child.stderr.setEncoding("utf8").on("data", (chunk) => {
      this.#stderr = (this.#stderr + chunk).slice(-STDERR_KEPT_CHARS);
    });
    child.stdin.on("error", () => {});
    child.on("error", (error) => this.#ended(`${cliPath} could not be started: ${error.message}`));
    child.on("close", (code, signal) => this.#ended(`${cliPath} ended (${signal ?? `exit code ${code}`}). ${this.#stderr}`));
    await this.getState();
  }
  async stop() {
    if (!this.#child)
      return;
    this.#child.stdin.end();
    await once(this.#child, "close");
  }
  getStderr() {
    return this.#stderr;
  }
  onEvent(listener) {
    this.#records.on("event", listener);
    return () => void this.#records.off("event", listener);
  }
  async request(type, parameters = {}) {
    const id = String(++this.#lastId);
    const answer = this.#next(id);
    this.#write({ ...parameters, id, type });
    const [response] = await answer;
    if (response.success)
      return response.data;
    throw new Error(response.error);
  }
  respondToDialog(id, answer) {
    this.#write({ ...answer, id, type: "extension_ui_response" });
  }
  collectEvents(timeoutMs) {
    return this.#eventsUntilSettled(async () => true, timeoutMs);
  }
  async waitForIdle(timeoutMs) {
    await this.#eventsUntilSettled(async () => (await this.getState()).isStreaming, timeoutMs);
  }
  promptAndWait(message, images, timeoutMs) {
    const starts = async () => await this.prompt(message, images) !== "handled" || (await this.getState()).isStreaming;
    return this.#eventsUntilSettled(starts, timeoutMs);
  }
  prompt = (message, images, streamingBehavior) => this.#field("disposition", "prompt", { message, images, streamingBehavior });
  steer = (message, images) => this.#field("disposition", "steer", { message, images });
  followUp = (message, images) => this.#field("disposition", "follow_up", { message, images });
  abort = () => this.request("abort");
  abortRetry = () => this.request("abort_retry");
  clearQueue = () => this.request("clear_queue");
  bash = (command) => this.request("bash", { command });
  abortBash = () => this.request("abort_bash");
  compact = (customInstructions) => this.request("compact", { customInstructions });
  getState = () => this.request("get_state");
  getMessages = () => this.#field("messages", "get_messages");
  getLastAssistantText = () => this.#field("text", "get_last_assistant_text");
  getSessionStats = () => this.request("get_session_stats");
  getEntries = (since) => this.request("get_entries", { since });
  getTree = () => this.request("get_tree");
  getForkMessages = () => this.#field("messages", "get_fork_messages");
  getCommands = () => this.#field("commands", "get_commands");
  getAvailableModels = () => this.#field("models", "get_available_models");
  setModel = (provider, modelId) => this.request("set_model", { provider, modelId });
  cycleModel = () => this.request("cycle_model");
  getAvailableThinkingLevels = () => this.#field("levels", "get_available_thinking_levels");
  setThinkingLevel = (level) => this.request("set_thinking_level", { level });
  cycleThinkingLevel = () => this.request("cycle_thinking_level");
  setSteeringMode = (mode) => this.request("set_steering_mode", { mode });
  setFollowUpMode = (mode) => this.request("set_follow_up_mode", { mode });
  setAutoCompaction = (enabled) => this.request("set_auto_compaction", { enabled });
  setAutoRetry = (enabled) => this.request("set_auto_retry", { enabled });
  newSession = (parentSession) => this.request("new_session", { parentSession });
  switchSession = (sessionPath) => this.request("switch_session", { sessionPath });
  fork = (entryId) => this.request("fork", { entryId });
  clone = () => this.request("clone");
  setSessionName = (name) => this.request("set_session_name", { name });
  exportHtml = (outputPath) => this.request("export_html", { outputPath });
  async #field(name, type, parameters) {
    return (await this.request(type, parameters))[name];
  }
  async #eventsUntilSettled(isBusy, timeoutMs) {
    const over = new AbortController;
    const settled = this.#next("agent_settled", over.signal);
    const late = new Error(`The agent did not settle within ${timeoutMs} ms.`);
    const timer = timeoutMs && setTimeout(() => over.abort(late), timeoutMs);
    const events = [];
    const unsubscribe = this.onEvent((event) => {
      if (events.at(-1)?.type !== "agent_settled")
        events.push(event);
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
  #next(name, signal) {
    if (this.#child)
      return once(this.#records, name, { signal });
    throw new Error("The agent is not running. Call start() first.");
  }
  #write(record) {
    this.#child?.stdin.write(`${JSON.stringify(record)}
`);
  }
  #receive(record) {
    if (record.type === "response")
      return void this.#records.emit(String(record.id), record);
    this.#records.emit("event", record);
    if (record.type === "agent_settled")
      this.#records.emit("agent_settled");
  }
  #ended(reason) {
    this.#child = undefined;
    this.#records.emit("error", new Error(reason.trim()));
  }
}
