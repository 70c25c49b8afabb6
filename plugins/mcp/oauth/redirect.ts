// Where the browser comes back to: a port on this machine, or failing that the user's clipboard.

import { abortable, openBrowser, tryOr } from "atomic-agent/internal";
import { UserError } from "atomic-agent/plugin";
import type { OAuthConfig } from "../config/entry.ts";

const WAIT_LIMIT_MS = 5 * 60_000;

export interface LoginPrompt {
  show(url: URL): void;
  /** Asks for the address that the browser ended at, for when it runs on another machine. Undefined gives up. */
  askForAddress(question: string, signal: AbortSignal): Promise<string | undefined>;
}

/** Sends the user to the page that `pageFor` makes for our address, and gives the query that they come back with. */
export async function sendToLogin(
  { callbackUrl, callbackPort = 0 }: OAuthConfig,
  prompt: LoginPrompt,
  pageFor: (redirectUrl: string) => Promise<URL | undefined>,
): Promise<URLSearchParams> {
  const state = crypto.randomUUID();
  const arrival = Promise.withResolvers<URLSearchParams>();
  const accept = (address: string): boolean => {
    const query = URL.parse(address)?.searchParams;
    if (query?.get("state") === state) arrival.resolve(query);
    return query?.get("state") === state;
  };
  const answer = ({ url }: Request): Response =>
    accept(url)
      ? new Response("You can close this page and go back to atomic.")
      : new Response("This is not the login that atomic is waiting for.", { status: 400 });
  const url = new URL(callbackUrl ?? "http://127.0.0.1/callback");
  const port = Number(url.port) || callbackPort;
  const server = tryOr(() =>
    Bun.serve({ hostname: url.hostname === "[::1]" ? "::1" : "127.0.0.1", port, fetch: answer }),
  );
  if (!server) throw new UserError(`the callback port ${port} is in use. Free it, or change oauth.callbackPort`);
  const finished = new AbortController();
  const acceptPasted = async (question: string): Promise<void> => {
    const pasted = await prompt.askForAddress(question, finished.signal);
    if (pasted === undefined) throw new UserError("it was cancelled");
    // A terminal may have wrapped it.
    if (accept(pasted.replace(/\s/g, "")) || finished.signal.aborted) return;
    await acceptPasted("That URL is not from this login. Paste the whole URL from the browser's address bar:");
  };
  try {
    // A registered address must be sent exactly as it was written.
    const page = await pageFor((url.port && callbackUrl) || Object.assign(url, { port: server.port }).href);
    if (!page) throw new UserError("it gave no login URL");
    page.searchParams.set("state", state);
    prompt.show(page);
    openBrowser(page);
    const question = "Waiting for the browser. If it is on another machine, paste the final URL from its address bar:";
    acceptPasted(question).catch(arrival.reject);
    return await abortable(arrival.promise, AbortSignal.timeout(WAIT_LIMIT_MS));
  } finally {
    finished.abort();
    void server.stop();
  }
}
