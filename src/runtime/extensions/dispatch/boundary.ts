// The end of a turn and the end of a run, where handlers may add entries and ask for one more request.

import { messageOf } from "../../../platform/errors.ts";
import type { EntryDraft } from "../../session/entries.ts";
import type { BoundaryDraft, BoundaryProposal } from "../api/events/run.ts";
import type { ExtensionEvent } from "../api/events.ts";
import type { ExtensionSession } from "../extension-session.ts";
import { entriesOf, previewDrafts } from "./drafts.ts";
import type { Listener } from "./listener.ts";

export type BoundaryType = "turn_end" | "agent_before_settle";

/** A boundary event as the session raises it, before anything is proposed. */
export type BoundaryEvent<Type extends BoundaryType> = { type: Type } & Omit<
  ExtensionEvent<Type>,
  keyof BoundaryProposal
>;

/** Gathers the handlers' proposals and stores the final one. True if it asks for another request, and may have one. */
export async function runBoundaryHandlers<Type extends BoundaryType>(
  facts: BoundaryEvent<Type>,
  listeners: readonly Listener<Type>[],
  session: ExtensionSession,
): Promise<boolean> {
  let entries: BoundaryDraft[] = [];
  let author: Listener<Type> | undefined;
  let asker: Listener<Type> | undefined;
  for (const listener of listeners) {
    const proposal = { entries: [...entries], continue: asker !== undefined, context: previewDrafts(session, entries) };
    const result = await listener.attempt({ ...facts, ...proposal } as ExtensionEvent<Type>);
    if (result?.continue !== undefined) asker = result.continue ? listener : undefined;
    if (result?.entries === undefined) continue;
    if (Array.isArray(result.entries)) [entries, author] = [result.entries, listener];
    else listener.report("entries must be a list.");
  }

  let checked: EntryDraft[];
  try {
    checked = entriesOf(entries, session);
  } catch (error) {
    author?.report(`${messageOf(error)} No entry was stored.`);
    return false;
  }
  for (const entry of checked) session.append(entry);

  if (!asker || facts.outcome !== "completed") return false;
  if (previewDrafts(session, []).canContinue) return true;
  asker.report("Cannot continue: the last message is the model's own. Add a custom_message entry for it to answer.");
  return false;
}
