import type { ProgressCallback } from "@modelcontextprotocol/client";
import { abortable, sleep } from "atomic-agent/internal";
import { messageOf, UserError } from "atomic-agent/plugin";
import { type Catalog, McpConnection, type ServerRequest } from "./client/connection.ts";
import { classifyFailure, type Failure } from "./client/failure.ts";
import type { ServerConfig } from "./config/entry.ts";
import type { ServerDefinition } from "./config/load.ts";
import { Account } from "./oauth/account.ts";
import type { LoginPrompt } from "./oauth/redirect.ts";
import type { ServerHost } from "./server-host.ts";

/** However often a server announces a change, its lists are read again no more often than this. */
const RELIST_PAUSE_MS = 250;

export type ServerState =
  | Failure
  | { status: "disabled" | "disconnected" }
  | { status: "connecting"; ready: Promise<McpConnection> }
  | { status: "connected"; connection: McpConnection };

/** A configured server, across its connections. What it offered stays known while it is away. */
export class Server {
  readonly name: string;
  readonly config: ServerConfig;
  state: ServerState;
  catalog: Catalog | undefined;
  private attempt = new AbortController();
  private relisted = Promise.resolve();
  private isRelistDue = false;

  constructor(
    readonly definition: ServerDefinition,
    private readonly host: ServerHost,
    private readonly onChange: () => void,
  ) {
    this.name = definition.name;
    this.config = definition.config;
    this.state = { status: this.config.enabled ? "disconnected" : "disabled" };
  }

  /** The live connection, made first if there is none. A failure is a UserError. */
  async connect(): Promise<McpConnection> {
    const { state } = this;
    if (state.status === "disabled") throw new UserError(`MCP server "${this.name}" is disabled.`);
    if (state.status === "connected") return state.connection;
    if (state.status === "connecting") return state.ready;
    this.attempt = new AbortController();
    const ready = this.open(this.attempt.signal);
    this.enter({ status: "connecting", ready });
    return ready;
  }

  /** Sends once, and never again: a call that seems to have failed may have had its effect. */
  async request<T>(send: ServerRequest<T>, signal: AbortSignal, onProgress?: ProgressCallback): Promise<T> {
    const connection = await abortable(this.connect(), signal);
    return connection.request(send, signal, onProgress).catch(async (error) => {
      signal.throwIfAborted();
      const failure = classifyFailure(error, this.host.maskSecrets);
      if (failure.status !== "failed" && this.holds(connection)) await this.leave(failure);
      const scope = "challenge" in failure && failure.challenge.scope;
      if (scope) await Promise.try(() => this.account().rememberScope(scope)).catch(() => {});
      throw this.errorFor(failure);
    });
  }

  async reconnect(): Promise<void> {
    if (this.state.status !== "disabled") await this.leave({ status: "disconnected" });
    await this.connect();
  }

  /** Logs in, stores the result and connects with it. */
  async logIn(prompt: LoginPrompt): Promise<void> {
    const account = this.account();
    // Only a refusal says which scopes the server wants, and where its metadata is.
    if (this.state.status !== "needs-login") await this.connect().catch(() => {});
    await account.logIn("challenge" in this.state ? this.state.challenge : {}, prompt).catch((error) => {
      throw new UserError(`The login to "${this.name}" failed: ${this.host.maskSecrets(messageOf(error))}`);
    });
    await this.reconnect();
  }

  /** Gives what to tell the user. */
  async logOut(): Promise<string> {
    if (!(await this.account().logOut())) return `You are not logged in to "${this.name}".`;
    if (this.state.status !== "disconnected") await this.reconnect().catch(() => {});
    return `Logged out of "${this.name}".`;
  }

  /** Ends the connection, and the server's process, for good. */
  stop(): Promise<void> {
    this.catalog = undefined;
    return this.leave({ status: "disabled" });
  }

  private account(): Account {
    const { name, config } = this;
    if (config.type === "stdio") throw new UserError(`"${name}" is a local command, and has no login.`);
    const hasOwnCredential = Object.keys(config.headers).some((header) => header.toLowerCase() === "authorization");
    if (!hasOwnCredential && config.oauth.grantType === "authorization_code")
      return new Account(name, config, this.host);
    throw new UserError(`"${name}" has its credentials in its entry, and has no login. Change them there.`);
  }

  private async open(signal: AbortSignal): Promise<McpConnection> {
    const connection = new McpConnection(this.definition, this.host, () => this.relist());
    const onClose = (reason: string): unknown =>
      this.holds(connection) && this.enter({ status: "disconnected", reason });
    try {
      await abortable(connection.open(signal, onClose), signal);
      this.catalog = await connection.readCatalog(signal);
    } catch (error) {
      const failure = classifyFailure(error, this.host.maskSecrets);
      if (!signal.aborted) this.enter("reason" in failure ? { ...failure, status: "failed" } : failure);
      await connection.close();
      throw this.errorFor(failure);
    }
    this.enter({ status: "connected", connection });
    return connection;
  }

  private relist(): void {
    if (this.isRelistDue) return;
    this.isRelistDue = true;
    const read = async (): Promise<void> => {
      this.isRelistDue = false;
      if (this.state.status !== "connected" && this.state.status !== "connecting") return;
      const { signal } = this.attempt;
      this.catalog = await (await this.connect()).readCatalog(signal);
      this.onChange();
      await sleep(RELIST_PAUSE_MS, signal);
    };
    // After a failure the old lists stand, and the next use will meet whatever went wrong.
    this.relisted = this.relisted.then(read).catch(() => {});
  }

  private async leave(next: ServerState): Promise<void> {
    const { state } = this;
    this.attempt.abort(new UserError("it was disconnected"));
    this.enter(next);
    if (state.status === "connected") await state.connection.close();
    if (state.status === "connecting") await state.ready.catch(() => {});
  }

  private enter(state: ServerState): void {
    this.state = state;
    this.onChange();
  }

  private holds(connection: McpConnection): boolean {
    return this.state.status === "connected" && this.state.connection === connection;
  }

  private errorFor(failure: Failure): UserError {
    if ("reason" in failure) return new UserError(`MCP server "${this.name}" failed: ${failure.reason}`);
    const ways = `/mcp login ${this.name}, or in a shell: atomic mcp login ${Bun.$.escape(this.name)}`;
    return new UserError(`MCP server "${this.name}" needs the user to log in, with ${ways}`);
  }
}
