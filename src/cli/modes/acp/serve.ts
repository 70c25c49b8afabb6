// `--mode acp`: the Agent Client Protocol, by which Zed, JetBrains and Neovim drive an agent.

import * as acp from "@agentclientprotocol/sdk";
import { settleWithin } from "../../../platform/concurrency.ts";
import { messageOf, UserError } from "../../../platform/errors.ts";
import { APP_NAME, VERSION } from "../../../platform/product.ts";
import type { AgentSession } from "../../../runtime/agent/agent-session.ts";
import type { Arguments } from "../../arguments.ts";
import { storeBeforeTrust } from "../../startup/stored-session.ts";
import { stdout, takeStdout } from "../../stdout.ts";
import { handleSignals, SHUTDOWN_LIMIT_MS } from "../headless.ts";
import { applyConfigOption, configOptionsOf } from "./config-options.ts";
import { EditorSession } from "./editor-session.ts";

const { initialize, authenticate, session: methods } = acp.methods.agent;
/** JSON-RPC's "internal error", whose message editors show. */
const FAILED = -32603;

export async function serveAcp({ options, words }: Arguments): Promise<void> {
  takeStdout();
  const sessions = new Map<string, EditorSession>();
  const agents = (): AgentSession[] => [...sessions.values()].map(({ agent }) => agent);
  let sharesBuffers = false;
  handleSignals(agents);

  function get({ sessionId }: { sessionId: string }): EditorSession {
    const session = sessions.get(sessionId);
    if (!session) throw new UserError(`The session ${sessionId} is not open. Load it first.`);
    return session;
  }

  async function open(request: acp.NewSessionRequest, client: acp.AgentContext, id?: string): Promise<EditorSession> {
    const args = { words, options: { ...options, session: id ?? options.session } };
    const session = await EditorSession.start(args, request, client, sharesBuffers);
    sessions.set(session.id, session);
    return session;
  }

  async function create({ params, client }: Call<acp.NewSessionRequest>): Promise<acp.NewSessionResponse> {
    const { id, agent } = await open(params, client);
    return { sessionId: id, configOptions: configOptionsOf(agent) };
  }

  async function load({ params, client }: Call<acp.LoadSessionRequest>): Promise<acp.LoadSessionResponse> {
    const session = sessions.get(params.sessionId) ?? (await open(params, client, params.sessionId));
    await session.replay();
    return { configOptions: configOptionsOf(session.agent) };
  }

  async function list({ params: { cwd } }: Call<acp.ListSessionsRequest>): Promise<acp.ListSessionsResponse> {
    const stored = await storeBeforeTrust(options, cwd ?? process.cwd()).list(cwd ? "project" : "all");
    return {
      sessions: stored.map((info) => ({
        sessionId: info.id,
        cwd: info.cwd,
        title: info.name ?? info.firstMessage,
        updatedAt: info.modified.toISOString(),
      })),
    };
  }

  async function close({ params }: Call<acp.CloseSessionRequest>): Promise<void> {
    const { agent } = get(params);
    sessions.delete(params.sessionId);
    await agent.dispose();
  }

  async function prompt({ params }: Call<acp.PromptRequest>): Promise<acp.PromptResponse> {
    return get(params).prompt(params.prompt);
  }

  async function set({ params }: Call<acp.SetSessionConfigOptionRequest>): Promise<acp.SetSessionConfigOptionResponse> {
    return applyConfigOption(get(params).agent, params.configId, String(params.value));
  }

  const outgoing = new WritableStream<Uint8Array>({
    write(bytes) {
      stdout.write(bytes);
      return stdout.backpressure();
    },
  });
  const connection = acp
    .agent({ name: APP_NAME })
    .onRequest(initialize, ({ params }) => {
      sharesBuffers = params.clientCapabilities?.fs?.readTextFile === true;
      return capabilities(params);
    })
    .onRequest(authenticate, () => ({}))
    .onRequest(methods.new, explained(create))
    .onRequest(methods.load, explained(load))
    .onRequest(methods.list, explained(list))
    .onRequest(methods.close, explained(close))
    .onRequest(methods.prompt, explained(prompt))
    .onRequest(methods.setConfigOption, explained(set))
    .onNotification(methods.cancel, ({ params }) => get(params).cancel())
    .connect(acp.ndJsonStream(outgoing, Bun.stdin.stream()));

  await Promise.allSettled([connection.closed]);
  const closing = agents().map((agent) => agent.dispose());
  await settleWithin(closing, SHUTDOWN_LIMIT_MS);
}

type Call<Params> = { params: Params; client: acp.AgentContext };

/** The SDK would replace the message of any other error with "Internal error". */
function explained<Input, Result>(handle: (call: Input) => Promise<Result>): typeof handle {
  return (call) =>
    handle(call).catch((error: unknown) => {
      throw error instanceof acp.RequestError ? error : new acp.RequestError(FAILED, messageOf(error));
    });
}

function capabilities({ clientCapabilities }: acp.InitializeRequest): acp.InitializeResponse {
  const description = `Run ${APP_NAME} in a terminal, and type /login.`;
  const login = { id: "login", name: "Log in to a model provider", description };
  return {
    protocolVersion: acp.PROTOCOL_VERSION,
    agentInfo: { name: APP_NAME, version: VERSION },
    authMethods: [
      clientCapabilities?.auth?.terminal ? { ...login, type: "terminal", args: ["--mode", "text"] } : login,
    ],
    agentCapabilities: {
      loadSession: true,
      promptCapabilities: { image: true, embeddedContext: true },
      mcpCapabilities: { http: true },
      sessionCapabilities: { list: {}, close: {} },
    },
  };
}
