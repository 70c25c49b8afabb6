// history:// gives the model back what compaction took out of its context.

import { UserError } from "../../platform/errors.ts";
import { collectEdits, editedMessage, hidesText, historyAddress } from "./context-edits.ts";
import type { SessionEntry } from "./entries.ts";
import { serializeConversation } from "./transcript.ts";

/** The text of a whole branch, or of the one entry that the address names. */
export function readHistory(branch: readonly SessionEntry[], address: string): string {
  const wanted = address.replace(/^history:\/*|\/+$/gi, "");
  const edits = collectEdits(branch.filter(hidesText));
  const messages = branch
    .filter(({ id, type }) => (wanted === "" ? type !== "compaction" : id === wanted))
    .flatMap((entry) => editedMessage(entry, edits) ?? []);
  if (wanted !== "" && messages.length === 0) {
    throw new UserError(
      `This conversation has no message "${wanted}". Read or search ${historyAddress()} for all of it.`,
    );
  }
  return serializeConversation(messages);
}
