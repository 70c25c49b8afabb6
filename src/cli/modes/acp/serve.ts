// `--mode acp`: the Agent Client Protocol, by which Zed, JetBrains and Neovim drive an agent.

import * as acp from "@agentclientprotocol/sdk";
import { settleWithin } from "../../../platform/concurrency.ts";
import { messageOf } from "../../../platform/errors.ts";
import { APP_NAME, VERSION } from "../../../platform/product.ts";
import type { Arguments } from "../../arguments.ts";
import { handleSignals, SHUTDOWN_LIMIT_MS } from "../headless.ts";
import { takeStdout } from "../output.ts";
import { EditorSessions } from "./editor-sessions.ts";

const { agent: agentMethods } = acp.methods;
/** JSON-RPC's "internal error", whose message editors show. */
const FAILED = -32603;

export async function serveAcp(args: Arguments): Promise<number> {
  const output = takeStdout();
  const sessions = new EditorSessions(args);
  handleSignals({ sessions: () => sessions.agents, flush: () => output.flush() });

  const outgoing = new WritableStream<Uint8Array>({
    write(bytes) {
      output.write(bytes);
      return output.backpressure();
    },
  });
  const connection = acp
    .agent({ name: APP_NAME })
    .onRequest(agentMethods.initialize, ({ params }) => capabilities(params))
    .onRequest(agentMethods.authenticate, () => ({}))
    .onRequest(agentMethods.session.new, ({ params, client }) => explained(() => sessions.create(params, client)))
    .onRequest(agentMethods.session.load, ({ params, client }) => explained(() => sessions.load(params, client)))
    .onRequest(agentMethods.session.list, ({ params }) => explained(() => sessions.list(params)))
    .onRequest(agentMethods.session.close, ({ params }) => explained(() => sessions.close(params.sessionId)))
    .onRequest(agentMethods.session.prompt, ({ params }) =>
      explained(() => sessions.get(params.sessionId).prompt(params.prompt)),
    )
    .onRequest(agentMethods.session.setConfigOption, ({ params }) =>
      explained(() => sessions.get(params.sessionId).configure(params.configId, String(params.value))),
    )
    .onNotification(agentMethods.session.cancel, ({ params }) => sessions.get(params.sessionId).cancel())
    .connect(acp.ndJsonStream(outgoing, Bun.stdin.stream()));

  await Promise.allSettled([connection.closed]);
  await settleWithin([sessions.closeAll()], SHUTDOWN_LIMIT_MS);
  await output.flush();
  return 0;
}

function capabilities({ clientCapabilities }: acp.InitializeRequest): acp.InitializeResponse {
  const login = {
    id: "login",
    name: "Log in to a model provider",
    description: `Run ${APP_NAME} in a terminal, and type /login.`,
  };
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

/** The SDK would replace the message of any other error with "Internal error". */
async function explained<Result>(work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    throw error instanceof acp.RequestError ? error : new acp.RequestError(FAILED, messageOf(error));
  }
}
