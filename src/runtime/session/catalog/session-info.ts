// What a list shows of a session, found without parsing the whole of it.

import * as z from "zod";
import { isJsonObject } from "../../../platform/json-file.ts";
import { textOf } from "../../../providers/messages.ts";
import type { SessionEntry } from "../entries.ts";
import { forEachLine, parseLine } from "../file/lines.ts";
import { readHeader } from "../file/read.ts";
import { completeEntry } from "../file/records.ts";

export const sessionInfoSchema = z.object({
  path: z.string(),
  id: z.string(),
  cwd: z.string(),
  name: z.string().optional(),
  parentSessionPath: z.string().optional(),
  internal: z.boolean(),
  created: z.coerce.date(),
  /** The time of the newest user or assistant message. */
  modified: z.coerce.date(),
  messageCount: z.number(),
  /** The start of the first thing that the user said. */
  firstMessage: z.string(),
});
export type SessionInfo = z.infer<typeof sessionInfoSchema>;

/** Enough of a line to hold an entry's type, its time and its message's role, as every known writer orders them. */
const PREFIX_BYTES = 176;
const MESSAGE_PREFIX = /^\{"type":"message",.*?"timestamp":"([^"]*)".*?"message":\{"role":"(\w+)"/;
const UNLISTED_PREFIX = /^\{"type":"(?!message"|session_info")/;
const FIRST_MESSAGE_CHARS = 300;

/** Undefined if the file is not a session. */
export function readSessionInfo(path: string): SessionInfo | undefined {
  const header = readHeader(path);
  if (!header) return undefined;
  let name: string | undefined;
  let lastSpokenAt = header.timestamp;
  let firstMessage = "";
  let messageCount = 0;
  const count = (role: string, timestamp: string): void => {
    if (role !== "system") messageCount++;
    if (role === "user" || role === "assistant") lastSpokenAt = timestamp;
  };

  forEachLine(path, (bytes, start, end) => {
    const prefix = bytes.toString("latin1", start, Math.min(end, start + PREFIX_BYTES));
    const [, timestamp = "", role] = MESSAGE_PREFIX.exec(prefix) ?? [];
    if (role && (role !== "user" || firstMessage)) return void count(role, timestamp);
    const entry = UNLISTED_PREFIX.test(prefix) ? undefined : looseEntry(bytes.toString("utf8", start, end));
    if (entry?.type === "session_info") name = entry.name?.trim() || undefined;
    if (entry?.type !== "message") return;
    count(entry.message.role, entry.timestamp);
    if (entry.message.role === "user") firstMessage ||= textOf(entry.message.content).trim();
  });

  return {
    path,
    id: header.id,
    cwd: header.cwd,
    name,
    parentSessionPath: typeof header.parentSession === "string" ? header.parentSession : undefined,
    internal: header.internal === true,
    created: new Date(Date.parse(header.timestamp) || 0),
    modified: new Date(Date.parse(lastSpokenAt) || 0),
    messageCount,
    firstMessage: firstMessage.slice(0, FIRST_MESSAGE_CHARS).toWellFormed(),
  };
}

/** An entry for its content alone: version 1 gives it no id. */
export function looseEntry(line: string): SessionEntry | undefined {
  const record = parseLine(line);
  if (!isJsonObject(record)) return undefined;
  record.id ??= "";
  return completeEntry(record) ? record : undefined;
}
