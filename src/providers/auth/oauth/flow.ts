import type { LoginInteraction } from "../../login.ts";
import type { Credential, OAuthCredential } from "../credential.ts";

export interface FlowSettings {
  /** Empty for the flows that need none. */
  clientId: string;
  /** Stands in for every origin that the flow would use. */
  origin?: string;
  /** Stands in for the port that the browser returns to. */
  port?: number;
  /** The provider's API address. */
  baseUrl: string;
  agentDir: string;
}

/** One vendor's way to log in. */
export interface Flow {
  login(interaction: LoginInteraction, settings: FlowSettings, previous?: OAuthCredential): Promise<Credential>;
  /** It takes no signal: the old token is spent once the request is sent, so the answer must always be saved. */
  refresh?(tokens: OAuthCredential, settings: FlowSettings): Promise<OAuthCredential>;
}

export function endpoint({ origin }: FlowSettings, usualOrigin: string, path: string): string {
  return (origin ?? usualOrigin).replace(/\/+$/, "") + path;
}
