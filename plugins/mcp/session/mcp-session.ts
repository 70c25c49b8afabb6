import { settleWithin } from "atomic-agent/internal";
import { type ExtensionAPI, type ExtensionContext, messageOf, type Unsubscribe } from "atomic-agent/plugin";
import { loadConfiguration } from "../config/load.ts";
import { configFiles } from "../config/locations.ts";
import { possibleExposures } from "../exposure.ts";
import { namespaceOf } from "../names.ts";
import type { ServerPool } from "../pool.ts";
import type { Server } from "../server.ts";
import type { ServerHost } from "../server-host.ts";
import { elicitThrough } from "./elicitation.ts";
import { syncPrompts } from "./prompts.ts";
import { RESOURCE_TOOLS, ResourceTools } from "./resources.ts";
import { syncTools } from "./tools.ts";

const DIRECT_TOOLS_WAIT_MS = 10_000;
const CALLED_TOOL_WAIT_MS = 30_000;

/** Offers a pool's servers to one session. A top-level session also starts and stops them; a child only borrows. */
export class McpSession {
  readonly #host: ServerHost;
  readonly #offers: { update(servers: readonly Server[]): void }[];
  readonly #unsubscribe: Unsubscribe;
  readonly #reported = new Set<string>();
  #hasRun = false;
  #closed = false;

  private constructor(
    readonly pi: ExtensionAPI,
    ctx: ExtensionContext,
    readonly pool: ServerPool,
  ) {
    const { cwd, agentDir, registerSecret } = pi;
    this.#host = {
      cwd,
      agentDir,
      registerSecret,
      maskSecrets: ctx.maskSecrets,
      elicit: ctx.hasUI && !pi.child ? elicitThrough(ctx) : undefined,
    };
    this.#offers = [syncTools(pi), new ResourceTools(pi, pool)];
    if (!pi.child) this.#offers.push(syncPrompts(pi, pool));
    this.#unsubscribe = pool.changes.subscribe(() => this.#updateOffers());
  }

  static async start(pi: ExtensionAPI, ctx: ExtensionContext, pool: ServerPool): Promise<McpSession> {
    const session = new McpSession(pi, ctx, pool);
    if (!pi.child) await session.configure();
    else for (const server of pool.servers) session.#announce(server);
    session.#updateOffers();

    pi.on("before_agent_start", (_event, { signal }) => session.#prepareRun(signal));
    pi.on("tool_execution_start", ({ toolName }, { signal }) => session.#awaitTool(toolName, signal));
    return session;
  }

  /** Reads the configuration again, and connects what is new in it, in the background. */
  async configure(): Promise<void> {
    const { servers, errors, warnings } = loadConfiguration(configFiles(this.pi), this.pi.getMcpServers());
    for (const problem of [...errors, ...warnings]) this.#report(problem);
    const added = await this.pool.configure(servers, this.#host);
    for (const server of added) if (server.definition.config.enabled) this.#connect(server);
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#unsubscribe();
    if (!this.pi.child) await this.pool.close();
  }

  async #prepareRun(signal: AbortSignal | undefined): Promise<undefined> {
    const { servers } = this.pool;
    if (this.#hasRun) {
      // The network may be back, or the user may have logged in from a shell.
      const absent = servers.filter(({ state }) => state.status === "failed" || state.status === "needs-login");
      for (const server of absent) if (server.definition.config.type !== "stdio") this.#connect(server);
      return;
    }
    this.#hasRun = true;
    // Tools that are declared late change the tool list, and so lose the prompt cache.
    const direct = servers.filter(({ definition }) => possibleExposures(definition.config).has("direct"));
    await awaitConnections(direct, DIRECT_TOOLS_WAIT_MS, signal);
  }

  /** A model that knows a tool, as after a resume, may call it before its server has connected. */
  async #awaitTool(toolName: string, signal: AbortSignal | undefined): Promise<undefined> {
    const unlisted = this.pool.servers.filter(({ catalog }) => !catalog);
    const needed = RESOURCE_TOOLS.includes(toolName)
      ? unlisted
      : unlisted.filter(({ name }) => toolName.startsWith(`${namespaceOf(name)}__`));
    if (needed.length === 0 || this.pi.getAllTools().some(({ name }) => name === toolName)) return;
    await awaitConnections(needed, CALLED_TOOL_WAIT_MS, signal);
  }

  #connect(server: Server): void {
    if (this.#closed) return;
    server.connect().catch((error) => server.state.status !== "disabled" && this.#report(messageOf(error)));
    this.#announce(server);
  }

  #announce({ name, definition: { config }, state }: Server): void {
    const exposures = possibleExposures(config);
    if (state.status !== "connecting" || !(exposures.has("deferred") || exposures.has("codemode"))) return;
    this.pi.registerPendingNamespace({ name: namespaceOf(name), description: config.description }, state.ready);
  }

  #updateOffers(): void {
    for (const offer of this.#offers) offer.update(this.pool.servers);
  }

  #report(problem: string): void {
    if (this.#closed || this.#reported.has(problem)) return;
    this.#reported.add(problem);
    this.pi.warn(problem);
  }
}

async function awaitConnections(servers: readonly Server[], limitMs: number, signal?: AbortSignal): Promise<void> {
  const arriving = servers.flatMap(({ state }) => (state.status === "connecting" ? [state.ready] : []));
  // An abort is for the run to act on.
  await settleWithin(arriving, limitMs, signal).catch(() => {});
}
