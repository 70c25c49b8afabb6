import type { SessionScope } from "../../../runtime/session/catalog/locations.ts";
import { searchSessions } from "../../../runtime/session/catalog/search.ts";
import type { SessionInfo } from "../../../runtime/session/catalog/session-info.ts";
import type { SessionStore } from "../../../runtime/session/session-store.ts";
import { fuzzyFilter } from "../../widgets/fuzzy.ts";
import { inThreads } from "./threads.ts";

interface Order {
  name: string;
  compare(a: SessionInfo, b: SessionInfo): number;
}

const RECENT: Order = { name: "recent first", compare: (a, b) => b.modified.getTime() - a.modified.getTime() };
const THREADED: Order = { ...RECENT, name: "threaded" };
const ORDERS: readonly Order[] = [
  RECENT,
  THREADED,
  { name: "oldest first", compare: (a, b) => a.created.getTime() - b.created.getTime() },
  { name: "longest first", compare: (a, b) => b.messageCount - a.messageCount },
];

export interface FoundSession {
  session: SessionInfo;
  /** Where the search was found, if not in the name or the first message. */
  excerpt?: string;
  /** Its depth in a thread of forks. */
  depth?: number;
}

/** The stored sessions that match a search: at once by their titles, and by and by through their contents. */
export class SessionFinder {
  scope: SessionScope = "project";
  order = RECENT;
  namedOnly = false;
  loading = true;
  readonly #store: SessionStore;
  readonly #onChange: () => void;
  readonly #onError: (error: unknown) => void;
  #sessions: SessionInfo[] = [];
  #scan: { query: string; found: Map<SessionInfo, string>; controller: AbortController } | undefined;

  constructor(store: SessionStore, onChange: () => void, onError: (error: unknown) => void) {
    this.#store = store;
    this.#onChange = onChange;
    this.#onError = onError;
  }

  async load(): Promise<void> {
    const { scope } = this;
    this.loading = true;
    const sessions = await this.#store.list(scope).catch((error): SessionInfo[] => {
      this.#onError(error);
      return [];
    });
    if (scope !== this.scope) return;
    this.stop();
    this.#sessions = sessions.filter(({ internal }) => !internal);
    this.loading = false;
    this.#onChange();
  }

  cycleOrder(): void {
    this.order = ORDERS[ORDERS.indexOf(this.order) + 1] ?? RECENT;
  }

  find(query: string): FoundSession[] {
    if (this.#scan?.query !== query) this.#startScan(query);
    const listed = this.#sessions.filter(({ name }) => name || !this.namedOnly).sort(this.order.compare);
    if (this.order === THREADED && query === "") return inThreads(listed);
    const byTitle = new Set(
      fuzzyFilter(
        listed,
        query,
        ({ name = "" }) => name,
        ({ firstMessage, id }) => `${firstMessage} ${id}`,
      ),
    );
    const byContent = listed.flatMap((session) => {
      const excerpt = this.#scan?.found.get(session);
      return excerpt === undefined || byTitle.has(session) ? [] : [{ session, excerpt }];
    });
    return [...[...byTitle].map((session) => ({ session })), ...byContent];
  }

  stop(): void {
    this.#scan?.controller.abort();
    this.#scan = undefined;
  }

  #startScan(query: string): void {
    this.stop();
    if (query === "") return;
    const scan = { query, found: new Map<SessionInfo, string>(), controller: new AbortController() };
    this.#scan = scan;
    const read = async (): Promise<void> => {
      for await (const { session, excerpt } of searchSessions(this.#sessions, query, scan.controller.signal)) {
        scan.found.set(session, excerpt);
        if (this.#scan === scan) this.#onChange();
      }
    };
    read().catch(this.#onError);
  }
}
