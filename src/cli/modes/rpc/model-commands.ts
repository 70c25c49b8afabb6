// Commands that choose a model and how hard it thinks, or change credentials.

import * as z from "zod";
import { UserError } from "../../../platform/errors.ts";
import { LoginCancelled, type LoginInteraction } from "../../../providers/login.ts";
import { THINKING_LEVELS } from "../../../providers/model.ts";
import type { ExtensionUI } from "../../../runtime/extensions/api/ui.ts";
import { type Command, flag, taking, text } from "./command.ts";

const provider = z.string();

export const modelCommands: Record<string, Command> = {
  get_available_models: ({ session }) => ({ models: session.modelRuntime.getAvailable() }),
  refresh_models: taking(
    { timeoutMs: z.int().positive().optional(), force: flag, allowNetwork: flag },
    async ({ timeoutMs, ...options }, { session: { modelRuntime } }) => {
      const signal = timeoutMs ? AbortSignal.timeout(timeoutMs) : undefined;
      return { ...(await modelRuntime.refresh({ ...options, signal })), models: modelRuntime.getAvailable() };
    },
  ),
  set_model: taking(
    { provider, modelId: z.string(), persist: flag },
    async ({ provider, modelId, persist }, { session }) => {
      await session.modelRuntime.refreshIfUnlisted(modelId, provider);
      const model = session.modelRuntime.find(provider, modelId);
      if (!model) throw new UserError(`Model not found: ${provider}/${modelId}`);
      await session.setModel(model, { persist });
      return model;
    },
  ),
  cycle_model: taking(
    { direction: z.enum(["forward", "backward"]).optional() },
    async ({ direction }, { session }) => (await session.cycleModel(direction)) ?? null,
  ),

  get_available_thinking_levels: ({ session }) => ({ levels: session.getAvailableThinkingLevels() }),
  set_thinking_level: taking({ level: z.enum(THINKING_LEVELS), persist: flag }, ({ level, persist }, { session }) =>
    session.setThinkingLevel(level, { persist }),
  ),
  cycle_thinking_level({ session }) {
    const level = session.cycleThinkingLevel();
    return level ? { level } : null;
  },

  login_provider: taking(
    { provider, loginId: text, authType: z.enum(["api_key", "oauth"]).optional() },
    async ({ provider, loginId = provider, authType }, { session, ui, logins }) => {
      const providers = session.modelRuntime.logins;
      const offered = providers.options().filter((option) => option.provider === provider && !option.unavailable);
      const usual = offered.some((option) => option.authType === "oauth") ? "oauth" : "api_key";
      const controller = new AbortController();
      logins.get(loginId)?.abort();
      logins.set(loginId, controller);
      try {
        await providers.login(provider, authType ?? usual, interactionOver(ui, controller.signal));
        return { provider, cancelled: false };
      } catch (error) {
        if (error instanceof LoginCancelled || controller.signal.aborted) return { provider, cancelled: true };
        throw error;
      } finally {
        if (logins.get(loginId) === controller) logins.delete(loginId);
      }
    },
  ),
  cancel_login_provider: taking({ provider, loginId: text }, ({ provider, loginId = provider }, { logins }) =>
    logins.get(loginId)?.abort(),
  ),
  save_provider_credential: taking({ provider, credential: z.unknown() }, async (given, { session }) => {
    await session.modelRuntime.logins.save(given.provider, given.credential);
  }),
  logout_provider: taking({ provider }, async ({ provider }, { session }) => {
    await session.modelRuntime.logins.logout(provider);
  }),
};

/** A login talks to the user through the extension UI records. */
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
      const labels = options.map(({ label }) => label);
      const chosen = await ui.select(message, labels, { signal });
      return options.find(({ label }) => label === chosen)?.id;
    },
  };
}
