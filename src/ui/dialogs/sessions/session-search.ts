import { useEffect, useRef, useState } from "react";
import { searchSessions } from "../../../runtime/session/catalog/search.ts";
import type { SessionInfo } from "../../../runtime/session/catalog/session-info.ts";
import { fuzzyFilter } from "../../widgets/fuzzy.ts";

/** The files are read only once the user pauses in typing. */
const PAUSE_MS = 200;
/** Matches come by the hundred, and are shown together. */
const BATCH_MS = 100;

export interface FoundSession {
  session: SessionInfo;
  /** Where the search was found, if not in the name or the first message. */
  excerpt?: string;
  /** Its depth in a thread of forks. */
  depth?: number;
}

type Excerpts = ReadonlyMap<SessionInfo, string>;

/** Those whose title matches, and then those in which the words were said. */
export function matching(sessions: readonly SessionInfo[], query: string, excerpts?: Excerpts): FoundSession[] {
  const opening = ({ firstMessage, id }: SessionInfo): string => `${firstMessage} ${id}`;
  const byTitle = new Set(fuzzyFilter(sessions, query, ({ name = "" }) => name, opening));
  const all = new Set([...byTitle, ...sessions.filter((session) => excerpts?.has(session))]);
  return [...all].map((session) => ({ session, excerpt: byTitle.has(session) ? undefined : excerpts?.get(session) }));
}

/** The sessions in which the words of `query` were said, as they are found. */
export function useContentSearch(
  sessions: readonly SessionInfo[],
  query: string,
  onError: (error: unknown) => void,
): Excerpts | undefined {
  const [shown, setShown] = useState<{ query: string; found: Excerpts }>();
  const finished = useRef<{ sessions: unknown; query: string; found: Excerpts }>(undefined);
  useEffect(() => {
    if (query === "") return undefined;
    const controller = new AbortController();
    const { signal } = controller;
    const search = async (): Promise<void> => {
      const last = finished.current;
      // A longer query can match only where the shorter one did, unless a quotation mark regroups its words.
      const narrows = last?.sessions === sessions && query.startsWith(last.query) && !query.includes('"');
      const found = new Map<SessionInfo, string>();
      let shownAt = 0;
      for await (const match of searchSessions(narrows ? [...last.found.keys()] : sessions, query, signal)) {
        found.set(match.session, match.excerpt);
        if (performance.now() - shownAt < BATCH_MS) continue;
        shownAt = performance.now();
        setShown({ query, found: new Map(found) });
      }
      if (signal.aborted) return;
      finished.current = { sessions, query, found };
      setShown({ query, found });
    };
    const timer = setTimeout(() => search().catch(onError), PAUSE_MS);
    return () => {
      clearTimeout(timer);
      controller.abort();
    };
  }, [sessions, query, onError]);
  return shown?.query === query ? shown.found : undefined;
}
