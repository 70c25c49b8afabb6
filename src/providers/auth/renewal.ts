import { UserError } from "../../platform/errors.ts";
import type { ProviderEntry } from "../catalog/provider-models.ts";
import type { OAuthCredential } from "./credential.ts";
import type { CredentialStore } from "./credential-store.ts";

export function renewTokens(
  _store: CredentialStore,
  entry: ProviderEntry,
  _tokens: OAuthCredential,
): Promise<OAuthCredential> {
  throw new UserError(`The login to ${entry.name} has expired. Run /login in atomic.`);
}
