import { basename } from "node:path";
import { pathToFileURL } from "node:url";
import {
  Client,
  type ClientOptions,
  type Prompt,
  type RequestOptions,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import { APP_NAME, abortable, settleWithin } from "atomic-agent/internal";
import { UserError, VERSION } from "atomic-agent/plugin";
import type { ServerDefinition } from "../config/load.ts";
import type { ServerHost } from "../server-host.ts";
import { StdioTransport } from "./stdio.ts";
import { listTools, MAX_LIST_PAGES, MAX_LISTED, type ServerTool } from "./tool-list.ts";
import { transportsFor } from "./transports.ts";

const FAREWELL_MS = 500;
/** The longest that a timer can wait. The client's own deadline would run on while the user answers a question. */
const NEVER_MS = 2 ** 31 - 1;

export interface Catalog {
  tools: ServerTool[];
  prompts: Prompt[];
  hasResources: boolean;
  instructions?: string;
}

export interface ConnectionEvents {
  listChanged(): void;
  closed(reason: string): void;
}

export type ServerRequest<T> = (client: Client, options: RequestOptions) => Promise<T>;

/** One live link to a server. */
export class McpConnection {
  readonly #client: Client;
  readonly #timeoutSeconds: number;
  #transport: Transport | undefined;
  #openQuestions = 0;

  constructor(
    private readonly definition: ServerDefinition,
    private readonly host: ServerHost,
    private readonly events: ConnectionEvents,
  ) {
    this.#timeoutSeconds = definition.config.timeout;
    this.#client = new Client({ name: APP_NAME, version: VERSION }, this.#clientOptions());
    this.#client.setRequestHandler("roots/list", () => ({
      roots: [{ uri: pathToFileURL(host.cwd).href, name: basename(host.cwd) }],
    }));
    const { elicit } = host;
    if (!elicit) return;
    this.#client.setRequestHandler("elicitation/create", ({ params }, { mcpReq }) => {
      this.#openQuestions++;
      return elicit(definition.name, params, mcpReq.signal).finally(() => this.#openQuestions--);
    });
  }

  async open(signal: AbortSignal): Promise<void> {
    const { first, fallback } = await transportsFor(this.definition, this.host);
    try {
      await this.#connect(first, signal);
    } catch (failure) {
      const second = fallback?.(failure);
      if (!second) throw failure;
      await this.#client.close();
      await this.#connect(second, signal).catch(() => Promise.reject(failure));
    }
    this.#client.onclose = () => this.events.closed(this.#fault ?? "the connection closed");
  }

  async readCatalog(signal: AbortSignal): Promise<Catalog> {
    const offers = this.#client.getServerCapabilities() ?? {};
    const tools = this.request(listTools, signal);
    // A server whose prompts are broken still has its tools to offer.
    const prompts = this.request((client, options) => client.listPrompts({}, options), signal).catch(() => undefined);
    const catalog = {
      tools: await tools,
      prompts: (await prompts)?.prompts.slice(0, MAX_LISTED) ?? [],
      hasResources: offers.resources !== undefined,
      instructions: this.#client.getInstructions(),
    };
    signal.throwIfAborted();
    if (this.#fault) throw new UserError(this.#fault);
    return catalog;
  }

  /** Runs a request under the server's timeout, which starts again on progress and waits for the user. */
  async request<T>(send: ServerRequest<T>, signal: AbortSignal, onProgress?: RequestOptions["onprogress"]): Promise<T> {
    signal.throwIfAborted();
    const overdue = new AbortController();
    const timer = setTimeout(() => {
      if (this.#openQuestions > 0) timer.refresh();
      else overdue.abort(new UserError(`it gave no answer in ${this.#timeoutSeconds} s (its "timeout")`));
    }, this.#timeoutSeconds * 1000);
    const onprogress: RequestOptions["onprogress"] = (progress) => {
      timer.refresh();
      onProgress?.(progress);
    };
    const either = AbortSignal.any([signal, overdue.signal]);
    try {
      return await abortable(send(this.#client, { signal: either, timeout: NEVER_MS, onprogress }), either);
    } catch (error) {
      throw this.#fault && !either.aborted ? new UserError(this.#fault) : error;
    } finally {
      clearTimeout(timer);
    }
  }

  async close(): Promise<void> {
    this.#client.onclose = undefined;
    if (this.#transport instanceof StreamableHTTPClientTransport) {
      await settleWithin([this.#transport.terminateSession()], FAREWELL_MS);
    }
    await this.#transport?.close();
  }

  get #fault(): string | undefined {
    return this.#transport instanceof StdioTransport ? this.#transport.fault : undefined;
  }

  #connect(transport: Transport, signal: AbortSignal): Promise<void> {
    this.#transport = transport;
    return this.request((client, options) => client.connect(transport, { ...options, onprogress: undefined }), signal);
  }

  #clientOptions(): ClientOptions {
    const onChange = { autoRefresh: false, debounceMs: 0, onChanged: () => this.events.listChanged() };
    const elicitation = this.host.elicit && { form: { applyDefaults: true }, url: {} };
    return {
      capabilities: { roots: {}, elicitation },
      listChanged: { tools: onChange, prompts: onChange },
      listMaxPages: MAX_LIST_PAGES,
      // It would otherwise write to the console, over the interface.
      logger: {},
    };
  }
}
