import type { SecretMasker } from "../../../platform/secrets/masker.ts";
import type { SessionEntry } from "../entries.ts";

const ATTACHED_FILE = /<file name=.*?<\/file>/gs;

/** Entries as they may leave the machine. Older sessions, and other agents', hold secrets that were never masked. */
export function shareable(entries: readonly SessionEntry[], secrets: SecretMasker): SessionEntry[] {
  secrets.known.learnProject();
  const mask = secrets.batch();
  return entries.map((entry) => shareableEntry(entry, mask));
}

function shareableEntry(entry: SessionEntry, mask: SecretMasker["mask"]): SessionEntry {
  if (entry.type !== "message") return mask(entry);
  const { id, parentId, timestamp, message } = entry;
  // Other entries may point to a `!!` command, so an empty one keeps its place.
  if (message.role === "bashExecution" && message.excludeFromContext) {
    return { type: "custom", customType: "atomic.omitted", id, parentId, timestamp };
  }
  if (message.role !== "user") return { ...entry, message: mask(message) };
  const maskFiles = (text: string): string => text.replace(ATTACHED_FILE, (file) => mask(file));
  const content =
    typeof message.content === "string"
      ? maskFiles(message.content)
      : message.content.map((block) => (block.type === "text" ? { ...block, text: maskFiles(block.text) } : block));
  return { ...entry, message: { ...message, content } };
}
