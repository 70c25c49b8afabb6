// Lets an extension release what it holds for a session, when it or another says that the session is over.

type Cleanup = (sessionId?: string) => void;

/** pi's belong to the process, and extensions count on reaching each other's. */
const cleanups = new Set<Cleanup>();

export function registerSessionResourceCleanup(cleanup: Cleanup): () => void {
  cleanups.add(cleanup);
  return () => void cleanups.delete(cleanup);
}

export function cleanupSessionResources(sessionId?: string): void {
  for (const cleanup of cleanups) cleanup(sessionId);
}
