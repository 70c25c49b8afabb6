import { abortable } from "atomic-agent/internal";
import { UserError } from "atomic-agent/plugin";
import type { OAuthConfig } from "../config/entry.ts";

const WAIT_LIMIT_MS = 5 * 60_000;

/** Asks for the address that the browser ended at, for when it runs on another machine. Undefined gives up. */
export type AskForAddress = (question: string, signal: AbortSignal) => Promise<string | undefined>;

/** Where the browser comes back to: a port on this machine, or failing that the user's clipboard. */
export class Redirect implements Disposable {
  /** Tells this login's answer from any other. */
  readonly state = crypto.randomUUID();
  readonly url: string;
  readonly #arrival = Promise.withResolvers<URLSearchParams>();
  readonly #finished = new AbortController();
  readonly #server: Bun.Server<undefined>;

  constructor({ callbackUrl, callbackPort = 0 }: OAuthConfig) {
    const url = new URL(callbackUrl ?? "http://127.0.0.1/callback");
    this.#server = this.#listen(url.hostname === "[::1]" ? "::1" : "127.0.0.1", Number(url.port) || callbackPort);
    // A registered address must be sent exactly as it was written.
    const written = url.port ? callbackUrl : undefined;
    url.port = String(this.#server.port);
    this.url = written ?? url.href;
  }

  /** The query that the authorization server sent back. */
  wait(ask: AskForAddress): Promise<URLSearchParams> {
    this.#acceptPasted(ask).catch(this.#arrival.reject);
    return abortable(this.#arrival.promise, AbortSignal.timeout(WAIT_LIMIT_MS));
  }

  [Symbol.dispose](): void {
    this.#finished.abort();
    void this.#server.stop();
  }

  #listen(hostname: string, port: number): Bun.Server<undefined> {
    const answer = ({ url }: Request): Response =>
      this.#accept(url)
        ? new Response("You can close this page and go back to atomic.")
        : new Response("This is not the login that atomic is waiting for.", { status: 400 });
    try {
      return Bun.serve({ hostname, port, fetch: answer });
    } catch {
      throw new UserError(`the callback port ${port} is in use. Free it, or change oauth.callbackPort`);
    }
  }

  async #acceptPasted(ask: AskForAddress): Promise<void> {
    const { signal } = this.#finished;
    let question = "Waiting for the browser. If it is on another machine, paste the final URL from its address bar:";
    while (!signal.aborted) {
      const pasted = await ask(question, signal);
      if (pasted === undefined) throw new UserError("it was cancelled");
      // A terminal may have wrapped it.
      if (this.#accept(pasted.replace(/\s/g, ""))) return;
      question = "That URL is not from this login. Paste the whole URL from the browser's address bar:";
    }
  }

  #accept(address: string): boolean {
    const query = URL.parse(address)?.searchParams;
    if (query?.get("state") !== this.state) return false;
    this.#arrival.resolve(query);
    return true;
  }
}
