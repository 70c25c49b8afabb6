import { basename } from "node:path";
import { pathToFileURL } from "node:url";
import * as mcp from "@modelcontextprotocol/client";
import { APP_NAME, abortable, settleWithin } from "atomic-agent/internal";
import { UserError, VERSION } from "atomic-agent/plugin";
import type { ServerDefinition } from "../config/load.ts";
import type { ServerHost } from "../server-host.ts";
import { httpTransports } from "./http.ts";
import { StdioTransport } from "./stdio.ts";
import { listTools, MAX_LIST_PAGES, MAX_LISTED, type ServerTool } from "./tool-list.ts";

const FAREWELL_MS = 500;
/** The longest that a timer can wait. The client's own deadline would run on while the user answers a question. */
const NEVER_MS = 2 ** 31 - 1;
/** What a server of the older SSE protocol answers to a POST at its address. */
const NOT_STREAMABLE = new Set([400, 404, 405]);

export interface Catalog {
  tools: ServerTool[];
  prompts: mcp.Prompt[];
  hasResources: boolean;
  instructions?: string;
}

export type ServerRequest<T> = (client: mcp.Client, options: mcp.RequestOptions) => Promise<T>;

/** One live link to a server. */
export class McpConnection {
  private readonly client: mcp.Client;
  private transport: mcp.Transport | undefined;
  private openQuestions = 0;

  constructor(
    private readonly definition: ServerDefinition,
    private readonly host: ServerHost,
    onListChanged: () => void,
  ) {
    const { elicit, cwd } = host;
    const onChange = { autoRefresh: false, debounceMs: 0, onChanged: onListChanged };
    const options = {
      capabilities: { roots: {}, elicitation: elicit && { form: { applyDefaults: true }, url: {} } },
      listChanged: { tools: onChange, prompts: onChange },
      listMaxPages: MAX_LIST_PAGES,
      // It would otherwise write to the console, over the interface.
      logger: {},
    };
    this.client = new mcp.Client({ name: APP_NAME, version: VERSION }, options);
    const roots = [{ uri: pathToFileURL(cwd).href, name: basename(cwd) }];
    this.client.setRequestHandler("roots/list", () => ({ roots }));
    if (!elicit) return;
    this.client.setRequestHandler("elicitation/create", ({ params }, { mcpReq }) => {
      this.openQuestions++;
      return elicit(definition.name, params, mcpReq.signal).finally(() => this.openQuestions--);
    });
  }

  async open(signal: AbortSignal, onClose: (reason: string) => void): Promise<void> {
    const { name, config } = this.definition;
    const connect = (transport: mcp.Transport): Promise<void> => {
      this.transport = transport;
      return this.request((client, { onprogress: _, ...options }) => client.connect(transport, options), signal);
    };
    const [first, older] =
      config.type === "stdio" ? [new StdioTransport(config, this.host)] : await httpTransports(name, config, this.host);
    await connect(first).catch(async (failure) => {
      if (!older || !(failure instanceof mcp.SdkHttpError && NOT_STREAMABLE.has(failure.status))) throw failure;
      await this.client.close();
      await connect(older).catch(() => Promise.reject(failure));
    });
    this.client.onclose = () => onClose(this.fault ?? "the connection closed");
  }

  async readCatalog(signal: AbortSignal): Promise<Catalog> {
    const [tools, listed] = await Promise.all([
      this.request(listTools, signal),
      // A server whose prompts are broken still has its tools to offer.
      this.request((client, options) => client.listPrompts({}, options), signal).catch(() => ({ prompts: [] })),
    ]);
    signal.throwIfAborted();
    if (this.fault) throw new UserError(this.fault);
    const hasResources = this.client.getServerCapabilities()?.resources !== undefined;
    const prompts = listed.prompts.slice(0, MAX_LISTED);
    return { tools, prompts, hasResources, instructions: this.client.getInstructions() };
  }

  /** Runs a request under the server's timeout, which starts again on progress and waits for the user. */
  async request<T>(send: ServerRequest<T>, signal: AbortSignal, onProgress?: mcp.ProgressCallback): Promise<T> {
    signal.throwIfAborted();
    const { timeout } = this.definition.config;
    const overdue = new AbortController();
    const timer = setTimeout(() => {
      if (this.openQuestions > 0) timer.refresh();
      else overdue.abort(new UserError(`it gave no answer in ${timeout} s (its "timeout")`));
    }, timeout * 1000);
    const onprogress: mcp.ProgressCallback = (progress) => {
      timer.refresh();
      onProgress?.(progress);
    };
    const either = AbortSignal.any([signal, overdue.signal]);
    try {
      return await abortable(send(this.client, { signal: either, timeout: NEVER_MS, onprogress }), either);
    } catch (error) {
      throw this.fault && !either.aborted ? new UserError(this.fault) : error;
    } finally {
      clearTimeout(timer);
    }
  }

  async close(): Promise<void> {
    const { transport } = this;
    this.client.onclose = undefined;
    if (transport instanceof mcp.StreamableHTTPClientTransport)
      await settleWithin([transport.terminateSession()], FAREWELL_MS);
    await transport?.close();
  }

  private get fault(): string | undefined {
    return this.transport instanceof StdioTransport ? this.transport.fault : undefined;
  }
}
