import type { Progress } from "@modelcontextprotocol/client";
import { abortable, sleep } from "atomic-agent/internal";
import { messageOf, UserError } from "atomic-agent/plugin";
import { type Catalog, McpConnection, type ServerRequest } from "./client/connection.ts";
import { classifyFailure, type Failure } from "./client/failure.ts";
import type { ServerDefinition } from "./config/load.ts";
import type { Challenge } from "./oauth/auth-provider.ts";
import { authorize, type LoginPrompt, loginTargetOf, rememberScope } from "./oauth/login.ts";
import type { ServerHost } from "./server-host.ts";

/** However often a server announces a change, its lists are read again no more often than this. */
const RELIST_PAUSE_MS = 250;

export type ServerState =
  | { status: "disabled" }
  | { status: "disconnected"; reason?: string }
  | { status: "connecting"; ready: Promise<McpConnection> }
  | { status: "connected"; connection: McpConnection }
  | { status: "needs-login"; challenge: Challenge }
  | { status: "failed"; reason: string };

/** A configured server, across its connections. What it offered stays known while it is away. */
export class Server {
  #state: ServerState;
  #catalog: Catalog | undefined;
  #attempt = new AbortController();
  #relisting: "idle" | "running" | "again" = "idle";

  constructor(
    readonly definition: ServerDefinition,
    readonly host: ServerHost,
    private readonly onChange: (server: Server) => void,
  ) {
    this.#state = { status: definition.config.enabled ? "disconnected" : "disabled" };
  }

  get name(): string {
    return this.definition.name;
  }

  get state(): ServerState {
    return this.#state;
  }

  get catalog(): Catalog | undefined {
    return this.#catalog;
  }

  /** The live connection, made first if there is none. A failure is a UserError. */
  connect(): Promise<McpConnection> {
    const state = this.#state;
    if (state.status === "disabled") return Promise.reject(new UserError(`MCP server "${this.name}" is disabled.`));
    if (state.status === "connected") return Promise.resolve(state.connection);
    if (state.status === "connecting") return state.ready;
    this.#attempt = new AbortController();
    const ready = this.#open(this.#attempt.signal);
    this.#enter({ status: "connecting", ready });
    return ready;
  }

  /** Sends once, and never again: a call that seems to have failed may have had its effect. */
  async request<T>(send: ServerRequest<T>, signal: AbortSignal, onProgress?: (progress: Progress) => void): Promise<T> {
    const connection = await abortable(this.connect(), signal);
    try {
      return await connection.request(send, signal, onProgress);
    } catch (error) {
      signal.throwIfAborted();
      const failure = classifyFailure(error, this.host.maskSecrets);
      if (this.#holds(connection)) await this.#recoverFrom(failure);
      throw this.#errorFor(failure);
    }
  }

  async reconnect(): Promise<void> {
    if (this.#state.status !== "disabled") await this.#leave({ status: "disconnected" });
    await this.connect();
  }

  /** Logs in, stores the result and connects with it. */
  async logIn(prompt: LoginPrompt): Promise<void> {
    const target = loginTargetOf(this);
    // Only a refusal says which scopes the server wants, and where its metadata is.
    if (this.state.status !== "needs-login") await this.connect().catch(() => {});
    try {
      await authorize(target, this.state.status === "needs-login" ? this.state.challenge : {}, prompt);
    } catch (error) {
      throw new UserError(`The login to "${this.name}" failed: ${this.host.maskSecrets(messageOf(error))}`);
    }
    await this.reconnect();
  }

  /** Ends the connection, and the server's process, for good. */
  stop(): Promise<void> {
    this.#catalog = undefined;
    return this.#leave({ status: "disabled" });
  }

  async #open(signal: AbortSignal): Promise<McpConnection> {
    const connection: McpConnection = new McpConnection(this.definition, this.host, {
      listChanged: () => void this.#relist(signal),
      closed: (reason) => this.#holds(connection) && this.#enter({ status: "disconnected", reason }),
    });
    try {
      await abortable(connection.open(signal), signal);
      this.#catalog = await connection.readCatalog(signal);
    } catch (error) {
      const failure = classifyFailure(error, this.host.maskSecrets);
      if (!signal.aborted) this.#enter(stateAfter(failure));
      await connection.close();
      throw this.#errorFor(failure);
    }
    this.#enter({ status: "connected", connection });
    return connection;
  }

  async #recoverFrom(failure: Failure): Promise<void> {
    if (failure.kind === "request") return;
    if (failure.kind === "link") return this.#leave({ status: "disconnected", reason: failure.reason });
    await this.#leave(stateAfter(failure));
    if (failure.challenge.scope) await rememberScope(this, failure.challenge.scope).catch(() => {});
  }

  async #relist(signal: AbortSignal): Promise<void> {
    const wasIdle = this.#relisting === "idle";
    this.#relisting = "again";
    if (!wasIdle) return;
    try {
      while (this.#relisting === "again" && !signal.aborted) {
        this.#relisting = "running";
        const state = this.#state;
        if (state.status !== "connected" && state.status !== "connecting") break;
        this.#catalog = await (await this.connect()).readCatalog(signal);
        this.onChange(this);
        await sleep(RELIST_PAUSE_MS, signal);
      }
    } catch {
      // The old lists stand, and the next use will meet whatever went wrong.
    } finally {
      this.#relisting = "idle";
    }
  }

  async #leave(next: ServerState): Promise<void> {
    const state = this.#state;
    this.#attempt.abort(new UserError("it was disconnected"));
    this.#enter(next);
    if (state.status === "connected") await state.connection.close();
    if (state.status === "connecting") await state.ready.catch(() => {});
  }

  #enter(state: ServerState): void {
    this.#state = state;
    this.onChange(this);
  }

  #holds(connection: McpConnection): boolean {
    return this.#state.status === "connected" && this.#state.connection === connection;
  }

  #errorFor(failure: Failure): UserError {
    if (failure.kind !== "login") return new UserError(`MCP server "${this.name}" failed: ${failure.reason}`);
    const ways = `/mcp login ${this.name}, or in a shell: atomic mcp login ${Bun.$.escape(this.name)}`;
    return new UserError(`MCP server "${this.name}" needs the user to log in, with ${ways}`);
  }
}

function stateAfter(failure: Failure): ServerState {
  return failure.kind === "login"
    ? { status: "needs-login", challenge: failure.challenge }
    : { status: "failed", reason: failure.reason };
}
