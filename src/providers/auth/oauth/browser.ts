// The authorization-code flow with PKCE. The browser returns to a port on this machine; where it cannot, as over
// SSH, the user pastes the address that it ended on.

import { calculatePKCECodeChallenge, generateRandomCodeVerifier, generateRandomState } from "oauth4webapi";
import { abortable } from "../../../platform/concurrency.ts";
import { tryOr, UserError } from "../../../platform/errors.ts";
import { LoginCancelled, type LoginInteraction } from "../../login.ts";
import type { Login } from "./flow.ts";

const PASTE = "Finish in the browser. If it is on another machine, paste the final URL from its address bar:";
const PASTE_AGAIN = "That URL is not from this login. Paste the whole URL from the browser's address bar:";

interface Authorization {
  url: string;
  /** The vendor's own parameters. */
  query?: Record<string, string>;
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
  login: Login,
  { url, query, callback, dialect }: Authorization,
): Promise<Grant> {
  const { interaction, port = callback.port } = login;
  const verifier = generateRandomCodeVerifier();
  const state = dialect === "openrouter" ? null : generateRandomState();
  const isOurs = (parameters: URLSearchParams): boolean =>
    parameters.get("state") === state && (parameters.has("code") || parameters.has("error"));
  const arrival = Promise.withResolvers<URLSearchParams>();
  const answer = (request: Request): Response => {
    const { pathname, searchParams } = new URL(request.url);
    const headers = { connection: "close" };
    if (pathname !== callback.path || !isOurs(searchParams))
      return new Response("This is not the login that atomic is waiting for.", { status: 400, headers });
    arrival.resolve(searchParams);
    return new Response("You can close this page and go back to atomic.", { headers });
  };
  // If another program has the port, pasting the address still works.
  const server = tryOr(() => Bun.serve({ hostname: "127.0.0.1", port, fetch: answer }));
  const finished = new AbortController();
  try {
    const redirect_uri = `http://${callback.host ?? "127.0.0.1"}:${server?.port ?? port}${callback.path}`;
    const own = state === null ? { callback_url: redirect_uri } : { response_type: "code", redirect_uri, state };
    const challenge = { code_challenge: await calculatePKCECodeChallenge(verifier), code_challenge_method: "S256" };
    const page = new URL(url);
    for (const [name, value] of Object.entries({ ...query, ...own, ...challenge })) page.searchParams.set(name, value);
    interaction.onAuth({ url: page.href });
    const pasted = askForAddress(interaction, isOurs, finished.signal);
    const returned = await abortable(Promise.race([arrival.promise, pasted]), interaction.signal);
    const code = returned.get("code");
    if (code)
      return { form: { grant_type: "authorization_code", code, code_verifier: verifier, redirect_uri }, returned };
    throw new UserError(`The login was refused: ${returned.get("error_description") ?? returned.get("error")}.`);
  } finally {
    finished.abort();
    void server?.stop();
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
