// `--mode rpc`: commands on stdin; responses, events and dialogs on stdout.

import { Limiter, settleWithin } from "../../../platform/concurrency.ts";
import { messageOf, UserError } from "../../../platform/errors.ts";
import { isJsonObject, type JsonObject } from "../../../platform/json-file.ts";
import type { AgentSession } from "../../../runtime/agent/agent-session.ts";
import { RpcUI } from "../../../runtime/extensions/ui/rpc-ui.ts";
import type { Arguments } from "../../arguments.ts";
import { reportDiagnostic } from "../../process.ts";
import { start } from "../../startup/start.ts";
import { stdout, takeStdout } from "../../stdout.ts";
import { forwardEvents, handleSignals, SHUTDOWN_LIMIT_MS } from "../headless.ts";
import type { RpcConnection } from "./command.ts";
import { type Frame, frames, MAX_RECORD_BYTES } from "./framing.ts";
import { modelCommands } from "./model-commands.ts";
import { promptCommands } from "./prompt-commands.ts";
import { sessionCommands } from "./session-commands.ts";

const COMMANDS = new Map(Object.entries({ ...promptCommands, ...modelCommands, ...sessionCommands }));

export async function serveRpc(args: Arguments): Promise<void> {
  takeStdout();
  const { runtime, inputs } = await start(args);
  if (inputs.files.length > 0)
    throw new UserError("--mode rpc takes no @file arguments. Send files in a prompt command.");
  handleSignals(() => [runtime.session]);

  const dialogs = new RpcUI((request) => stdout.writeRecord(request));
  const connection: RpcConnection = { runtime, ui: dialogs.ui, logins: new Map() };
  const shutdown = Promise.withResolvers<void>();
  const bind = (session: AgentSession): Promise<void> => {
    forwardEvents(session);
    session.onExtensionsReplaced(() => session.diagnostics.forEach(reportDiagnostic));
    return session.bindExtensions({
      mode: "rpc",
      ui: dialogs.ui,
      actions: runtime.actions,
      shutdown: shutdown.resolve,
      onError: (error) => stdout.writeRecord({ type: "extension_error", ...error }),
    });
  };
  runtime.setRebindSession(bind);
  // Not awaited: a `session_start` handler may be waiting for the client's answer to a dialog.
  const running = new Set<Promise<unknown>>([bind(runtime.session)]);
  void runtime.session.modelRuntime.refresh();

  // Commands start in the order that they arrive, and then run concurrently.
  const starts = new Limiter(1);
  const begin = async (request: JsonObject | string): Promise<void> => {
    await stdout.backpressure();
    // A `prompt` written straight after `new_session` is meant for the new session.
    await runtime.whenReady();
    const work: Promise<unknown> = respond(request, connection).then(() => running.delete(work));
    running.add(work);
    // Lets it get as far as it can at once, so that a `steer` written together with its `prompt` finds the run started.
    await new Promise(setImmediate);
  };
  const readRecords = async (): Promise<void> => {
    for await (const frame of frames(Bun.stdin.stream())) {
      const request = decode(frame);
      // A dialog's answer never waits its turn, since earlier commands may be waiting for it.
      if (isJsonObject(request) && request.type === "extension_ui_response") dialogs.respond(request);
      else void starts.run(() => begin(request));
      await stdout.backpressure();
    }
  };
  await Promise.race([shutdown.promise, readRecords()]);

  dialogs.close();
  const windDown = starts.run(async () => {
    for (const login of connection.logins.values()) login.abort();
    runtime.session.abortBash();
    await Promise.all([runtime.session.abort(), ...running]);
    await runtime.dispose();
  });
  await settleWithin([windDown], SHUTDOWN_LIMIT_MS);
}

/** The record, or why there is none. */
function decode(frame: Frame): JsonObject | string {
  if (frame.kind === "oversized")
    return `A record may be at most ${MAX_RECORD_BYTES / 1024 ** 2} MB. This one is skipped.`;
  try {
    const record: unknown = JSON.parse(frame.text);
    return isJsonObject(record) ? record : 'A command is a JSON object with a "type".';
  } catch (error) {
    return `Failed to parse command: ${messageOf(error)}`;
  }
}

/** Gives exactly one response, and never rejects. */
async function respond(request: JsonObject | string, connection: RpcConnection): Promise<void> {
  const record = typeof request === "string" ? {} : request;
  const { id, type } = record;
  const command = typeof type === "string" ? type : "parse";
  let answered = false;
  const answer = (result: { success: true; data: unknown } | { success: false; error: string }): void => {
    if (!answered) stdout.writeRecord({ id, type: "response", command, ...result });
    answered = true;
  };
  const reply = (data: unknown): void => answer({ success: true, data });
  try {
    if (typeof request === "string") throw new UserError(request);
    if (typeof type !== "string") throw new UserError('A command needs a "type".');
    const handle = COMMANDS.get(command);
    if (!handle) throw new UserError(`Unknown command: ${command}`);
    reply(await handle({ ...connection, session: connection.runtime.session, record, reply }));
  } catch (error) {
    answer({ success: false, error: messageOf(error) });
  }
}
