// `store()` and `load()`. Each script's changes are a session entry, so that every branch sees only its own.

import type { ExtensionAPI, ReadonlySessionManager } from "atomic-agent/plugin";
import * as z from "zod";

const ENTRY_TYPE = "codemode-store";

const changesSchema = z.object({
  set: z.record(z.string(), z.unknown()).default({}),
  delete: z.array(z.string()).default([]),
});

/** Each value is JSON text. */
export function loadStore(session: ReadonlySessionManager): Record<string, string> {
  const values = new Map<string, string>();
  for (const entry of session.getBranch()) {
    if (entry.type !== "custom" || entry.customType !== ENTRY_TYPE) continue;
    const changes = changesSchema.safeParse(entry.data).data;
    for (const [key, value] of Object.entries(changes?.set ?? {})) values.set(key, JSON.stringify(value));
    for (const key of changes?.delete ?? []) values.delete(key);
  }
  return Object.fromEntries(values);
}

/** Null deletes a key. */
export function saveChanges(pi: ExtensionAPI, changes: Record<string, string | null>): void {
  const entries = Object.entries(changes);
  if (entries.length === 0) return;
  pi.appendEntry(ENTRY_TYPE, {
    set: Object.fromEntries(entries.flatMap(([key, json]) => (json === null ? [] : [[key, JSON.parse(json)]]))),
    delete: entries.filter(([, json]) => json === null).map(([key]) => key),
  } satisfies z.infer<typeof changesSchema>);
}
