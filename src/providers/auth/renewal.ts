import { dirname } from "node:path";
import { messageOf } from "../../platform/errors.ts";
import type { ProviderEntry } from "../catalog/provider.ts";
import { RequestError } from "../request/errors.ts";
import type { OAuthCredential } from "./credential.ts";
import type { CredentialStore } from "./credential-store.ts";
import { OAuthError } from "./oauth/exchange.ts";
import { runRefresh } from "./oauth/flows.ts";

/**
 * A refresh token is often good for one use. So it is spent under auth.json's lock, and a process that finds newer
 * tokens there when it gets the lock takes those. A failure leaves the file as it was.
 */
export async function renewTokens(
  store: CredentialStore,
  entry: ProviderEntry,
  stale: OAuthCredential,
): Promise<OAuthCredential> {
  try {
    await store.update(entry.id, (current) => {
      if (current?.type !== "oauth") return current;
      const wasRenewed = current.expires !== stale.expires && current.expires > Date.now();
      return wasRenewed ? current : runRefresh(entry, dirname(store.path), current);
    });
  } catch (error) {
    if (stale.expires > Date.now()) return stale;
    const isTransient = error instanceof OAuthError && error.isTransient;
    const message = `The login to ${entry.name} could not be renewed. ${messageOf(error)} ${isTransient ? "Try again." : "Run /login in atomic."}`;
    throw new RequestError({ kind: isTransient ? "transient" : "auth" }, message);
  }
  const renewed = store.get(entry.id)?.credential;
  if (renewed?.type === "oauth") return renewed;
  throw new RequestError({ kind: "auth" }, `Another process has logged out of ${entry.name}. Run /login in atomic.`);
}
