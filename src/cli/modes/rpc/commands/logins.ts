// Commands that change credentials. A login talks to the user through the extension UI records.

import * as z from "zod";
import { LoginCancelled, type LoginInteraction } from "../../../../providers/login.ts";
import type { ExtensionUI } from "../../../../runtime/extensions/api/ui.ts";
import { type Command, command } from "../command.ts";

const provider = z.string();
const loginId = z.string().optional();

function interactionOver(ui: ExtensionUI, signal: AbortSignal): LoginInteraction {
  return {
    signal,
    onAuth: ({ url, instructions = "Open this address to log in." }) => ui.notify(`${instructions}\n${url}`),
    onDeviceCode: ({ userCode, verificationUri }) =>
      ui.notify(`Enter the code ${userCode} at this address.\n${verificationUri}`),
    onProgress: (message) => ui.notify(message),
    onPrompt: (prompt) =>
      ui.input(prompt.message, prompt.placeholder, { signal: AbortSignal.any([signal, prompt.signal ?? signal]) }),
    async onSelect({ message, options }) {
      const chosen = await ui.select(
        message,
        options.map(({ label }) => label),
        { signal },
      );
      return options.find(({ label }) => label === chosen)?.id;
    },
  };
}

export const loginCommands = {
  login_provider: command(
    { provider, loginId, authType: z.enum(["api_key", "oauth"]).optional() },
    async (parameters, { session, ui, logins }) => {
      const { provider, loginId = provider } = parameters;
      const providers = session.modelRuntime.logins;
      const hasOAuth = providers
        .options()
        .some((option) => option.provider === provider && option.authType === "oauth" && !option.unavailable);
      const controller = new AbortController();
      logins.get(loginId)?.abort();
      logins.set(loginId, controller);
      try {
        await providers.login(
          provider,
          parameters.authType ?? (hasOAuth ? "oauth" : "api_key"),
          interactionOver(ui, controller.signal),
        );
        return { provider, cancelled: false };
      } catch (error) {
        if (error instanceof LoginCancelled || controller.signal.aborted) return { provider, cancelled: true };
        throw error;
      } finally {
        if (logins.get(loginId) === controller) logins.delete(loginId);
      }
    },
  ),
  cancel_login_provider: command({ provider, loginId }, ({ provider, loginId = provider }, { logins }) =>
    logins.get(loginId)?.abort(),
  ),
  save_provider_credential: command(
    { provider, credential: z.unknown() },
    async ({ provider, credential }, { session }) => {
      await session.modelRuntime.logins.save(provider, credential);
    },
  ),
  logout_provider: command({ provider }, async ({ provider }, { session }) => {
    await session.modelRuntime.logins.logout(provider);
  }),
} satisfies Record<string, Command>;
