import { messageOf } from "../../../platform/errors.ts";
import { isJsonObject, type JsonObject } from "../../../platform/json-file.ts";
import { type Frame, MAX_RECORD_BYTES } from "./framing.ts";

/** What the client sent that gets a response. */
export type Request =
  | { kind: "command"; id: unknown; type: string; record: JsonObject }
  | { kind: "unreadable"; id?: unknown; error: string };

type Incoming = Request | { kind: "answer"; record: JsonObject };

export function decode(frame: Frame): Incoming {
  if (frame.kind === "oversized") {
    const error = `A record may be at most ${MAX_RECORD_BYTES / 1024 ** 2} MB. This one is skipped.`;
    return { kind: "unreadable", error };
  }
  let record: unknown;
  try {
    record = JSON.parse(frame.text);
  } catch (error) {
    return { kind: "unreadable", error: `Failed to parse command: ${messageOf(error)}` };
  }
  if (!isJsonObject(record)) return { kind: "unreadable", error: 'A command is a JSON object with a "type".' };
  const { id, type } = record;
  if (typeof type !== "string") return { kind: "unreadable", id, error: 'A command needs a "type".' };
  return type === "extension_ui_response" ? { kind: "answer", record } : { kind: "command", id, type, record };
}
