import * as z from "zod";
import { escapeConfigValue } from "../../../config-value.ts";
import { authorizeInBrowser } from "../browser.ts";
import { exchange } from "../exchange.ts";
import type { Flow } from "../flow.ts";

/** It ends in an ordinary API key, which never needs a refresh. */
export const openRouterFlow: Flow = {
  origin: "https://openrouter.ai",
  tokenPath: "/api/v1/auth/keys",

  async login(login) {
    // OpenRouter echoes no state, so an unguessable path does that job.
    const callback = { port: 0, path: `/callback/${crypto.randomUUID()}` };
    const { form } = await authorizeInBrowser(login, { url: login.at("/auth"), callback, dialect: "openrouter" });
    const json = { code: form.code, code_verifier: form.code_verifier, code_challenge_method: "S256" };
    const request = { json, signal: login.interaction.signal };
    const { key } = await exchange(login.at(login.tokenPath), z.object({ key: z.string().min(1) }), request);
    return { type: "api_key", key: escapeConfigValue(key) };
  },
};
