// The files that a stretch of conversation read and changed. They are listed under its summary, where
// no model can forget them.

import * as z from "zod";
import { toolCallsOf } from "../../../providers/messages.ts";
import { messageOfEntry, type SessionEntry } from "../../session/entries.ts";

export interface TouchedFiles {
  readFiles: string[];
  modifiedFiles: string[];
}

const paths = z.array(z.string());
const SummaryDetails = z.object({ readFiles: paths, modifiedFiles: paths });
const EditDetails = z.object({ paths });

/** Those of earlier summaries among the entries count too. */
export function touchedFiles(entries: readonly SessionEntry[]): TouchedFiles {
  const all = entries.map(touchedBy);
  const modified = new Set(all.flatMap(({ modifiedFiles = [] }) => modifiedFiles));
  const read = new Set(all.flatMap(({ readFiles = [] }) => readFiles));
  return { readFiles: [...read.difference(modified)].sort(), modifiedFiles: [...modified].sort() };
}

export function withFileLists(summary: string, { readFiles, modifiedFiles }: TouchedFiles): string {
  const list = (tag: string, files: string[]): string[] =>
    files.length > 0 ? [`<${tag}>\n${files.join("\n")}\n</${tag}>`] : [];
  return [summary, ...list("read-files", readFiles), ...list("modified-files", modifiedFiles)].join("\n\n");
}

function touchedBy(entry: SessionEntry): Partial<TouchedFiles> {
  if (entry.type === "compaction" || entry.type === "branch_summary")
    return SummaryDetails.safeParse(entry.details).data ?? {};
  const message = messageOfEntry(entry);
  if (message?.role === "toolResult" && ["edit", "apply_patch"].includes(message.toolName))
    return { modifiedFiles: EditDetails.safeParse(message.details).data?.paths };
  if (message?.role !== "assistant") return {};
  const pathsOf = (...tools: string[]): string[] =>
    toolCallsOf(message).flatMap(({ name, arguments: { path } }) =>
      tools.includes(name) && typeof path === "string" ? [path] : [],
    );
  return { readFiles: pathsOf("read"), modifiedFiles: pathsOf("write", "edit") };
}
