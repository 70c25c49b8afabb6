import * as z from "zod";
import { escapeConfigValue } from "../../../config-value.ts";
import { authorizeInBrowser } from "../browser.ts";
import { exchange } from "../exchange.ts";
import { endpoint, type Flow } from "../flow.ts";

const ORIGIN = "https://openrouter.ai";

/** It ends in an ordinary API key, which never needs a refresh. */
export const openRouterFlow: Flow = {
  async login(interaction, settings) {
    // OpenRouter echoes no state, so an unguessable path does that job.
    const callback = { port: settings.port ?? 0, path: `/callback/${crypto.randomUUID()}` };
    const { form } = await authorizeInBrowser(interaction, {
      url: endpoint(settings, ORIGIN, "/auth"),
      callback,
      dialect: "openrouter",
    });
    const json = { code: form.code, code_verifier: form.code_verifier, code_challenge_method: "S256" };
    const url = endpoint(settings, ORIGIN, "/api/v1/auth/keys");
    const { key } = await exchange(url, z.object({ key: z.string().min(1) }), { json, signal: interaction.signal });
    return { type: "api_key", key: escapeConfigValue(key) };
  },
};
