// The authorization-code flow with PKCE. The browser returns to a port on this machine; where it cannot, as over
// SSH, the user pastes the address that it ended on.

import { calculatePKCECodeChallenge, generateRandomCodeVerifier, generateRandomState } from "oauth4webapi";
import { abortable } from "../../../platform/concurrency.ts";
import { UserError } from "../../../platform/errors.ts";
import { LoginCancelled, type LoginInteraction } from "../../login.ts";

const PASTE = "Finish in the browser. If it is on another machine, paste the final URL from its address bar:";
const PASTE_AGAIN = "That URL is not from this login. Paste the whole URL from the browser's address bar:";

export interface Authorization {
  /** The page to open, with the vendor's own parameters. */
  url: string;
  callback: { host?: "localhost"; port: number; path: string };
  /** OpenRouter names the redirect in its own way, and echoes no state. */
  dialect?: "openrouter";
}

export interface Grant {
  /** The fields that the token endpoint takes in exchange for tokens. */
  form: { grant_type: string; code: string; code_verifier: string; redirect_uri: string };
  /** Everything that the browser brought back. */
  returned: URLSearchParams;
}

export async function authorizeInBrowser(
  interaction: LoginInteraction,
  { url, callback, dialect }: Authorization,
): Promise<Grant> {
  const verifier = generateRandomCodeVerifier();
  const state = dialect === "openrouter" ? null : generateRandomState();
  const isOurs = (parameters: URLSearchParams): boolean =>
    parameters.get("state") === state && (parameters.has("code") || parameters.has("error"));
  const finished = new AbortController();
  const { port, arrival } = listen(callback, isOurs, finished.signal);
  try {
    const redirectUri = `http://${callback.host ?? "127.0.0.1"}:${port}${callback.path}`;
    const own =
      state === null ? { callback_url: redirectUri } : { response_type: "code", redirect_uri: redirectUri, state };
    const challenge = { code_challenge: await calculatePKCECodeChallenge(verifier), code_challenge_method: "S256" };
    interaction.onAuth({ url: withQuery(url, { ...own, ...challenge }) });
    const returned = await abortable(
      Promise.race([arrival, askForAddress(interaction, isOurs, finished.signal)]),
      interaction.signal,
    );
    const code = returned.get("code");
    if (!code)
      throw new UserError(`The login was refused: ${returned.get("error_description") ?? returned.get("error")}.`);
    return {
      form: { grant_type: "authorization_code", code, code_verifier: verifier, redirect_uri: redirectUri },
      returned,
    };
  } finally {
    finished.abort();
  }
}

export function withQuery(address: string, parameters: Record<string, string | undefined>): string {
  const url = new URL(address);
  for (const [name, value] of Object.entries(parameters)) if (value !== undefined) url.searchParams.set(name, value);
  return url.href;
}

function listen(
  { port, path }: Authorization["callback"],
  isOurs: (parameters: URLSearchParams) => boolean,
  finished: AbortSignal,
): { port: number; arrival: Promise<URLSearchParams> } {
  const { promise: arrival, resolve } = Promise.withResolvers<URLSearchParams>();
  const answer = (request: Request): Response => {
    const { pathname, searchParams } = new URL(request.url);
    const headers = { connection: "close" };
    if (pathname !== path || !isOurs(searchParams))
      return new Response("This is not the login that atomic is waiting for.", { status: 400, headers });
    resolve(searchParams);
    return new Response("You can close this page and go back to atomic.", { headers });
  };
  try {
    const server = Bun.serve({ hostname: "127.0.0.1", port, fetch: answer });
    finished.addEventListener("abort", () => void server.stop());
    return { port: server.port ?? port, arrival };
  } catch {
    // Another program has the port. Pasting the address still works.
    return { port, arrival };
  }
}

async function askForAddress(
  interaction: LoginInteraction,
  isOurs: (parameters: URLSearchParams) => boolean,
  signal: AbortSignal,
): Promise<URLSearchParams> {
  for (let message = PASTE; !signal.aborted; message = PASTE_AGAIN) {
    const pasted = await interaction.onPrompt({ message, placeholder: "http://127.0.0.1:…", secret: true, signal });
    if (pasted === undefined) break;
    // A terminal may have wrapped it.
    const parameters = new URLSearchParams(pasted.replace(/\s/g, "").replace(/^[^?]*\?|#.*$/g, ""));
    if (isOurs(parameters)) return parameters;
  }
  throw new LoginCancelled();
}
