// Offers a pool's servers to one session. A top-level session also starts and stops them; a child only borrows.

import { mcpNamespace, settleWithin } from "atomic-agent/internal";
import { type ExtensionAPI, type ExtensionContext, messageOf } from "atomic-agent/plugin";
import type { ServerTool } from "../client/tool-list.ts";
import { loadConfiguration } from "../config/load.ts";
import { configFiles } from "../config/locations.ts";
import { mayExpose } from "../exposure.ts";
import type { ServerPool } from "../pool.ts";
import type { Server } from "../server.ts";
import { elicitThrough } from "./elicitation.ts";
import { Offers } from "./offers.ts";
import { offerPrompts } from "./prompts.ts";
import { offerResources, RESOURCE_TOOLS } from "./resources.ts";
import { toolDefinition } from "./tools.ts";

const DIRECT_TOOLS_WAIT_MS = 10_000;
const CALLED_TOOL_WAIT_MS = 30_000;

/** Reads the configuration again, and connects what is new in it, in the background. */
export type Configure = () => Promise<void>;

export async function startSession(pi: ExtensionAPI, ctx: ExtensionContext, pool: ServerPool): Promise<Configure> {
  const { cwd, agentDir, registerSecret } = pi;
  const elicit = ctx.hasUI ? elicitThrough(ctx) : undefined;
  const host = { cwd, agentDir, registerSecret, elicit, maskSecrets: ctx.maskSecrets };
  const reported = new Set<string>();
  let hasRun = false;
  let isClosed = false;

  const report = (problem: string): void => {
    if (!isClosed && !reported.has(problem)) pi.warn(problem);
    reported.add(problem);
  };
  const announce = ({ name, config, state }: Server): void => {
    if (state.status !== "connecting" || !mayExpose(config, "deferred", "codemode")) return;
    pi.registerPendingNamespace({ name: mcpNamespace(name), description: config.description }, state.ready);
  };
  const connect = (server: Server): void => {
    if (isClosed || !server.config.enabled) return;
    server.connect().catch((error) => server.state.status !== "disabled" && report(messageOf(error)));
    announce(server);
  };
  const configure = async (): Promise<void> => {
    const { servers, errors, warnings } = loadConfiguration(configFiles(pi), pi.getMcpServers());
    for (const problem of [...errors, ...warnings]) report(problem);
    for (const server of await pool.configure(servers, host)) connect(server);
  };

  const tools = new Offers<ServerTool>(
    (name, offer) => pi.registerTool(toolDefinition(name, offer)),
    pi.unregisterTool,
  );
  const updateResources = offerResources(pi, pool);
  const prompts = pi.child ? undefined : offerPrompts(pi, pool);
  const updateOffers = (): void => {
    tools.update(pool.servers, ({ catalog }) => catalog?.tools);
    updateResources();
    prompts?.update(pool.servers, ({ catalog }) => catalog?.prompts);
  };
  const unsubscribe = pool.changes.subscribe(updateOffers);
  pi.on("session_shutdown", async () => {
    isClosed = true;
    unsubscribe();
    if (!pi.child) await pool[Symbol.asyncDispose]();
  });
  if (pi.child) pool.servers.forEach(announce);
  else await configure();
  updateOffers();

  pi.on("before_agent_start", async (_event, { signal }) => {
    if (hasRun) {
      // The network may be back, or the user may have logged in from a shell.
      const absent = pool.servers.filter(({ state }) => state.status === "failed" || state.status === "needs-login");
      return absent.filter(({ config }) => config.type !== "stdio").forEach(connect);
    }
    hasRun = true;
    // Tools that are declared late change the tool list, and so lose the prompt cache.
    const direct = pool.servers.filter(({ config }) => mayExpose(config, "direct"));
    await awaitConnections(direct, DIRECT_TOOLS_WAIT_MS, signal);
  });
  // A model that knows a tool, as after a resume, may call it before its server has connected.
  pi.on("tool_execution_start", async ({ toolName }, { signal }) => {
    const mayOffer = (name: string): boolean =>
      RESOURCE_TOOLS.includes(toolName) || toolName.startsWith(`${mcpNamespace(name)}__`);
    const needed = pool.servers.filter(({ name, catalog }) => !catalog && mayOffer(name));
    if (needed.length === 0 || pi.getAllTools().some(({ name }) => name === toolName)) return;
    await awaitConnections(needed, CALLED_TOOL_WAIT_MS, signal);
  });
  return configure;
}

async function awaitConnections(servers: readonly Server[], limitMs: number, signal?: AbortSignal): Promise<void> {
  const arriving = servers.flatMap(({ state }) => (state.status === "connecting" ? [state.ready] : []));
  // An abort is for the run to act on.
  await settleWithin(arriving, limitMs, signal).catch(() => {});
}
