// Gives each record that arrives exactly one response.

import { messageOf } from "../../../platform/errors.ts";
import { isJsonObject, type JsonObject } from "../../../platform/json-file.ts";
import type { Command, RpcConnection } from "./command.ts";
import { conversationCommands } from "./commands/conversation.ts";
import { extensionCommands } from "./commands/extensions.ts";
import { loginCommands } from "./commands/logins.ts";
import { modelCommands } from "./commands/models.ts";
import { promptingCommands } from "./commands/prompting.ts";
import { sessionCommands } from "./commands/sessions.ts";
import { type Frame, MAX_RECORD_BYTES } from "./framing.ts";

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

export type Incoming = JsonObject & { type: string };

/** The record in a frame. If it holds none, the client is told why. */
export function decode(frame: Frame, { send }: RpcConnection): Incoming | undefined {
  const refuse = (error: string, id?: unknown): undefined => {
    send({ id, type: "response", command: "parse", success: false, error });
  };
  if (frame.kind === "oversized")
    return refuse(`A record may be at most ${MAX_RECORD_BYTES / 1024 ** 2} MB. This one is skipped.`);
  let record: unknown;
  try {
    record = JSON.parse(frame.text);
  } catch (error) {
    return refuse(`Failed to parse command: ${messageOf(error)}`);
  }
  if (!isJsonObject(record)) return refuse('A command is a JSON object with a "type".');
  return typeof record.type === "string"
    ? { ...record, type: record.type }
    : refuse('A command needs a "type".', record.id);
}

/** Never rejects. */
export async function respond(record: Incoming, connection: RpcConnection): Promise<void> {
  const { id, type } = record;
  let answered = false;
  const answer = (outcome: { success: true; data: unknown } | { success: false; error: string }): void => {
    if (!answered) connection.send({ id, type: "response", command: type, ...outcome });
    answered = true;
  };
  const reply = (data: unknown): void => answer({ success: true, data });
  try {
    const handle = COMMANDS.get(type);
    if (!handle) throw new Error(`Unknown command: ${type}`);
    reply(await handle(record, { ...connection, session: connection.runtime.session, id, reply }));
  } catch (error) {
    answer({ success: false, error: messageOf(error) });
  }
}
