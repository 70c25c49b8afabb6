// Gives each record that arrives exactly one response.

import { messageOf } from "../../../platform/errors.ts";
import type { Command, RpcConnection } from "./command.ts";
import { conversationCommands } from "./commands/conversation.ts";
import { extensionCommands } from "./commands/extensions.ts";
import { loginCommands } from "./commands/logins.ts";
import { modelCommands } from "./commands/models.ts";
import { promptingCommands } from "./commands/prompting.ts";
import { sessionCommands } from "./commands/sessions.ts";
import type { Request } from "./decode.ts";

const COMMANDS = new Map<string, Command>(
  Object.entries({
    ...promptingCommands,
    ...modelCommands,
    ...loginCommands,
    ...conversationCommands,
    ...sessionCommands,
    ...extensionCommands,
  }),
);

/** Commands start in the order that they arrive, and then run concurrently. */
export class Responder {
  readonly #connection: RpcConnection;
  readonly #backpressure: () => Promise<void> | undefined;
  readonly #running = new Set<Promise<unknown>>();
  #lastStarted: Promise<void> = Promise.resolve();

  constructor(connection: RpcConnection, backpressure: () => Promise<void> | undefined) {
    this.#connection = connection;
    this.#backpressure = backpressure;
  }

  accept(request: Request): void {
    this.#lastStarted = this.#lastStarted.then(() => this.#start(request));
  }

  allStarted(): Promise<void> {
    return this.#lastStarted;
  }

  async allFinished(): Promise<void> {
    await Promise.all(this.#running);
  }

  async #start(request: Request): Promise<void> {
    await this.#backpressure();
    // A `prompt` written straight after `new_session` is meant for the new session.
    await this.#connection.runtime.whenReady();
    const work: Promise<unknown> = respond(request, this.#connection).then(() => this.#running.delete(work));
    this.#running.add(work);
    // Lets it get as far as it can at once, so that a `steer` written together with its `prompt` finds the run started.
    await new Promise(setImmediate);
  }
}

type Result = { success: true; data: unknown } | { success: false; error: string };

/** Never rejects. */
async function respond(request: Request, connection: RpcConnection): Promise<void> {
  const { id } = request;
  const command = request.kind === "command" ? request.type : "parse";
  let answered = false;
  const answer = (result: Result): void => {
    if (!answered) connection.send({ id, type: "response", command, ...result });
    answered = true;
  };
  if (request.kind === "unreadable") return answer({ success: false, error: request.error });
  const handle = COMMANDS.get(command);
  if (!handle) return answer({ success: false, error: `Unknown command: ${command}` });

  const reply = (data: unknown): void => answer({ success: true, data });
  try {
    reply(await handle(request.record, { ...connection, session: connection.runtime.session, id, reply }));
  } catch (error) {
    answer({ success: false, error: messageOf(error) });
  }
}
