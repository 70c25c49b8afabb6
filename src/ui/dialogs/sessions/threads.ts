import type { SessionInfo } from "../../../runtime/session/catalog/session-info.ts";
import type { FoundSession } from "./session-search.ts";

/** Puts each fork under the session that it came from. A thread stands where the first of its sessions stood. */
export function inThreads(sessions: readonly SessionInfo[]): FoundSession[] {
  const byPath = new Map(sessions.map((session) => [session.path, session]));
  const forks = new Map<SessionInfo | undefined, SessionInfo[]>();
  const placed = new Set<SessionInfo>();
  for (const session of sessions) {
    // Up through its ancestors, so that each takes the place of its first descendant. A loop is cut where it closes.
    const line = new Set<SessionInfo>();
    let next: SessionInfo | undefined = session;
    while (next && !placed.has(next)) {
      const child: SessionInfo = next;
      placed.add(child);
      line.add(child);
      const parent = byPath.get(child.parentSessionPath ?? "");
      next = parent && !line.has(parent) ? parent : undefined;
      forks.getOrInsert(next, []).push(child);
    }
  }
  const below = (parent: SessionInfo | undefined, depth: number): FoundSession[] =>
    (forks.get(parent) ?? []).flatMap((session) => [{ session, depth }, ...below(session, depth + 1)]);
  return below(undefined, 0);
}
