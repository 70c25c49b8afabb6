import type { LoginInteraction } from "../../login.ts";
import type { Credential, OAuthCredential } from "../credential.ts";

/** atomic as one vendor's client, with what the user has configured. */
export interface Client {
  /** Empty for the flows that need none. */
  clientId: string;
  tokenPath: string;
  /** The URL of a path at the flow's origin, or at another. The user's `oauthUrl` stands in for them all. */
  at(path: string, origin?: string): string;
}

export interface Login extends Client {
  interaction: LoginInteraction;
  /** Stands in for the port that the browser returns to. */
  port: number | undefined;
  previous: Credential | undefined;
  agentDir: string;
}

/** One vendor's way to log in. */
export interface Flow {
  /** A gateway has none: it is its own authorization server. */
  origin?: string;
  tokenPath: string;
  login(login: Login): Promise<Credential>;
  /**
   * Where the standard grant will not do. It takes no signal: the old token is spent once the request is sent, so the
   * answer must always be saved.
   */
  refresh?(client: Client, tokens: OAuthCredential): Promise<OAuthCredential>;
}
