// Commands that choose a model, and how hard it thinks.

import * as z from "zod";
import { UserError } from "../../../../platform/errors.ts";
import { THINKING_LEVELS } from "../../../../providers/model.ts";
import { type Command, command } from "../command.ts";

const flag = z.boolean().optional();

export const modelCommands = {
  get_available_models: command({}, (_, { session }) => ({ models: session.modelRuntime.getAvailable() })),
  refresh_models: command(
    { timeoutMs: z.int().positive().optional(), force: flag, allowNetwork: flag },
    async ({ timeoutMs, ...options }, { session }) => {
      const outcome = await session.modelRuntime.refresh({
        ...options,
        signal: timeoutMs ? AbortSignal.timeout(timeoutMs) : undefined,
      });
      return { ...outcome, models: session.modelRuntime.getAvailable() };
    },
  ),
  set_model: command(
    { provider: z.string(), modelId: z.string(), persist: flag },
    async ({ provider, modelId, ...options }, { session }) => {
      await session.modelRuntime.refreshIfUnlisted(modelId, provider);
      const model = session.modelRuntime.find(provider, modelId);
      if (!model) throw new UserError(`Model not found: ${provider}/${modelId}`);
      await session.setModel(model, options);
      return model;
    },
  ),
  cycle_model: command(
    { direction: z.enum(["forward", "backward"]).optional() },
    async ({ direction }, { session }) => (await session.cycleModel(direction)) ?? null,
  ),

  get_available_thinking_levels: command({}, (_, { session }) => ({ levels: session.getAvailableThinkingLevels() })),
  set_thinking_level: command({ level: z.enum(THINKING_LEVELS), persist: flag }, ({ level, ...options }, { session }) =>
    session.setThinkingLevel(level, options),
  ),
  cycle_thinking_level: command({}, (_, { session }) => {
    const level = session.cycleThinkingLevel();
    return level ? { level } : null;
  }),
} satisfies Record<string, Command>;
