// `--mode rpc`: commands on stdin; responses, events and dialogs on stdout.

import { settleWithin } from "../../../platform/concurrency.ts";
import { UserError } from "../../../platform/errors.ts";
import type { AgentSession } from "../../../runtime/agent/agent-session.ts";
import { RpcUI } from "../../../runtime/extensions/ui/rpc-ui.ts";
import type { Arguments } from "../../arguments.ts";
import { reportDiagnostic } from "../../process.ts";
import { handleSignals, SHUTDOWN_LIMIT_MS, startHeadless } from "../headless.ts";
import { forwardEvents, type Output, takeStdout } from "../output.ts";
import type { RpcConnection } from "./command.ts";
import { decode } from "./decode.ts";
import { frames } from "./framing.ts";
import { Responder } from "./responder.ts";

export async function serveRpc(args: Arguments): Promise<number> {
  const output = takeStdout();
  const { runtime, inputs } = await startHeadless(args);
  if (inputs.files.length > 0) {
    throw new UserError("--mode rpc takes no @file arguments. Send files in a prompt command.");
  }
  handleSignals({ sessions: () => [runtime.session], flush: () => output.flush() });

  const send = (record: object): void => output.writeRecord(record);
  const dialogs = new RpcUI(send);
  const connection: RpcConnection = { runtime, ui: dialogs.ui, logins: new Map(), send };
  const shutdown = Promise.withResolvers<void>();

  const bind = (session: AgentSession): Promise<void> => {
    forwardEvents(session, output);
    session.onExtensionsReplaced(() => session.diagnostics.forEach(reportDiagnostic));
    return session.bindExtensions({
      mode: "rpc",
      ui: dialogs.ui,
      actions: runtime.actions,
      shutdown: shutdown.resolve,
      onError: (error) => send({ type: "extension_error", ...error }),
    });
  };
  runtime.setRebindSession(bind);

  // Not awaited: a `session_start` handler may be waiting for the client's answer to a dialog.
  const started = bind(runtime.session);
  void runtime.session.modelRuntime.refresh();
  const responder = new Responder(connection, () => output.backpressure());
  await Promise.race([shutdown.promise, readRecords(responder, dialogs, output)]);

  dialogs.close();
  const windDown = async (): Promise<void> => {
    await responder.allStarted();
    for (const login of connection.logins.values()) login.abort();
    runtime.session.abortBash();
    await Promise.all([runtime.session.abort(), started, responder.allFinished()]);
    await runtime.dispose();
  };
  await settleWithin([windDown()], SHUTDOWN_LIMIT_MS);
  await output.flush();
  return 0;
}

/** Resolves at the end of input. A dialog's answer never waits its turn, since earlier commands may be waiting for it. */
async function readRecords(responder: Responder, dialogs: RpcUI, output: Output): Promise<void> {
  for await (const frame of frames(Bun.stdin.stream())) {
    const incoming = decode(frame);
    if (incoming.kind === "answer") dialogs.respond(incoming.record);
    else responder.accept(incoming);
    await output.backpressure();
  }
}
