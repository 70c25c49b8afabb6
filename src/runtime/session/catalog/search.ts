import { isMissingFile } from "../../../platform/errors.ts";
import { textOf } from "../../../providers/messages.ts";
import { forEachLine } from "../file/lines.ts";
import { paced } from "./listing.ts";
import { looseEntry, type SessionInfo } from "./session-info.ts";

export interface SessionMatch {
  session: SessionInfo;
  /** One line of the conversation, around the first match. */
  excerpt: string;
}

const EXCERPT_CHARS_BEFORE = 30;
const EXCERPT_CHARS = 160;

interface Term {
  inText: RegExp;
  /** Finds it in the stored JSON, so that only the lines that can match are parsed. */
  inJson: RegExp;
}

/**
 * The sessions in which the user or the assistant said every word of the query, in any letter case. Words in double
 * quotes must stand together. Matches are yielded as they are found, in the order given.
 */
export async function* searchSessions(
  sessions: readonly SessionInfo[],
  query: string,
  signal?: AbortSignal,
): AsyncGenerator<SessionMatch> {
  const terms = [...query.matchAll(/"([^"]+)"|\S+/g)].map(([word, phrase]) => toTerm(phrase ?? word));
  for await (const session of paced(sessions)) {
    if (signal?.aborted) return;
    const excerpt = findExcerpt(session, terms);
    if (excerpt !== undefined) yield { session, excerpt };
  }
}

/** What the user wrote in these sessions, the last of each first. */
export async function promptsIn(sessions: readonly SessionInfo[]): Promise<string[]> {
  const prompts: string[][] = [];
  for await (const { path } of paced(sessions)) {
    const own: string[] = [];
    visitLines(path, (bytes, start, end) => {
      const line = bytes.subarray(start, end);
      const entry = line.includes('"role":"user"') ? looseEntry(line.toString()) : undefined;
      if (entry?.type === "message" && entry.message.role === "user") own.push(textOf(entry.message.content));
      return false;
    });
    prompts.push(own.reverse());
  }
  return prompts.flat();
}

/** A session may be deleted after it was listed. */
function visitLines(...args: Parameters<typeof forEachLine>): void {
  try {
    forEachLine(...args);
  } catch (error) {
    if (!isMissingFile(error)) throw error;
  }
}

function toTerm(text: string): Term {
  const words = text.trim().split(/\s+/);
  return {
    inText: new RegExp(words.map(RegExp.escape).join("\\s+"), "i"),
    inJson: new RegExp(RegExp.escape(JSON.stringify(words[0]).slice(1, -1)), "i"),
  };
}

function findExcerpt({ path, name, firstMessage }: SessionInfo, terms: Term[]): string | undefined {
  let missing = terms.filter(({ inText }) => !inText.test(name ?? ""));
  let excerpt: string | undefined;
  const visit = (bytes: Buffer, start: number, end: number): boolean => {
    const line = bytes.toString("utf8", start, end);
    const text = missing.some(({ inJson }) => inJson.test(line)) ? spokenText(line) : "";
    const [first] = missing.flatMap(({ inText }) => inText.exec(text)?.index ?? []);
    if (first === undefined) return false;
    const from = Math.max(0, first - EXCERPT_CHARS_BEFORE);
    excerpt ??= text.slice(from, from + EXCERPT_CHARS);
    missing = missing.filter(({ inText }) => !inText.test(text));
    return missing.length === 0;
  };
  if (missing.length > 0) visitLines(path, visit);
  return missing.length > 0 ? undefined : (excerpt ?? firstMessage).replace(/\s+/g, " ").trim().toWellFormed();
}

function spokenText(line: string): string {
  const entry = looseEntry(line);
  if (entry?.type !== "message") return "";
  const { message } = entry;
  return message.role === "user" || message.role === "assistant" ? textOf(message.content) : "";
}
