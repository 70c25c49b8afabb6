// `--mode rpc`: commands on stdin; responses, events and dialogs on stdout.

import { UserError } from "../../../platform/errors.ts";
import type { AgentSession } from "../../../runtime/agent/agent-session.ts";
import { RpcUI } from "../../../runtime/extensions/ui/rpc-ui.ts";
import type { Arguments } from "../../arguments.ts";
import { reportDiagnostic } from "../../process.ts";
import { guardProcess, SHUTDOWN_LIMIT_MS, startHeadless } from "../headless.ts";
import { forwardEvents, type Output, takeStdout } from "../output.ts";
import type { RpcConnection } from "./command.ts";
import { frames } from "./framing.ts";
import { decode, respond } from "./responder.ts";

export async function serveRpc(args: Arguments): Promise<number> {
  const output = takeStdout();
  const { runtime, inputs } = await startHeadless(args);
  if (inputs.files.length > 0)
    throw new UserError("--mode rpc takes no @file arguments. Send files in a prompt command.");
  guardProcess({ sessions: () => [runtime.session], flush: () => output.flush() });

  const send = (record: object): void => output.writeRecord(record);
  const dialogs = new RpcUI(send);
  const connection: RpcConnection = { runtime, ui: dialogs.ui, logins: new Map(), send };
  const shutdown = Promise.withResolvers<void>();

  const bind = (session: AgentSession): Promise<void> => {
    forwardEvents(session, output);
    session.onExtensionsReplaced(() => reportDiagnostics(session));
    return session.bindExtensions({
      mode: "rpc",
      ui: dialogs.ui,
      actions: runtime.actions,
      shutdown: shutdown.resolve,
      onError: (error) => send({ type: "extension_error", ...error }),
    });
  };
  runtime.setRebindSession((session) => {
    reportDiagnostics(session);
    return bind(session);
  });

  // Not awaited: a `session_start` handler may be waiting for the client's answer to a dialog.
  const pending = new Set([bind(runtime.session)]);
  await Promise.race([shutdown.promise, readCommands(connection, dialogs, output, pending)]);

  dialogs.close();
  for (const login of connection.logins.values()) login.abort();
  const windDown = async (): Promise<void> => {
    runtime.session.abortBash();
    await Promise.all([runtime.session.abort(), ...pending]);
    await runtime.dispose();
  };
  await Promise.race([windDown(), Bun.sleep(SHUTDOWN_LIMIT_MS)]);
  await output.flush();
  return 0;
}

/** Commands run concurrently, and `pending` holds those that have not finished. Resolves at the end of input. */
async function readCommands(
  connection: RpcConnection,
  dialogs: RpcUI,
  output: Output,
  pending: Set<Promise<void>>,
): Promise<void> {
  for await (const frame of frames(Bun.stdin.stream())) {
    const record = decode(frame, connection);
    if (record?.type === "extension_ui_response") {
      dialogs.respond(record);
    } else if (record) {
      const work: Promise<void> = respond(record, connection).then(() => void pending.delete(work));
      pending.add(work);
      // Lets it get as far as it can at once, so that a `steer` written together with its `prompt` finds the run started.
      await new Promise(setImmediate);
    }
    await output.backpressure();
  }
}

function reportDiagnostics(session: AgentSession): void {
  for (const diagnostic of session.diagnostics) reportDiagnostic(diagnostic);
}
