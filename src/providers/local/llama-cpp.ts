import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import type { Probe, ServedModel, ServerClient } from "./probe.ts";

const POLL_MS = 100;

const entrySchema = z.object({
  id: z.string(),
  // Much else listens on port 8080.
  owned_by: z.literal("llamacpp"),
  /** Only a router gives it. */
  status: z
    .object({ value: z.string(), args: z.array(z.string()).default([]), failed: z.boolean().optional() })
    .optional(),
});
const listSchema = z.object({ data: z.array(entrySchema) });
const propsSchema = z.object({
  default_generation_settings: z.object({ n_ctx: z.int().positive() }),
  modalities: z.object({ vision: z.boolean() }).optional(),
  chat_template: z.string().default(""),
});
type Entry = z.infer<typeof entrySchema>;

/** A template that has a thinking switch has no more than on and off. */
const SWITCHED_THINKING: Partial<ServedModel> = {
  reasoning: true,
  thinkingLevelMap: { minimal: null, low: null, medium: null },
  compat: { thinkingFormat: "qwen-chat-template" },
};

export const llamaCpp: Probe = {
  assumedWindow: 32_768,

  async list(server) {
    const { data } = await server.call("/models", listSchema);
    return Promise.all(data.map((entry) => describe(server, entry)));
  },

  async load(server, model) {
    if ((await statusOf(server, model))?.value === "unloaded")
      await server.call("/models/load", z.unknown(), { model });
    const status = await settled(server, model, "loading");
    if (status?.value === "unloaded") throw new Error("it stopped while loading; its log says why");
  },

  async unload(server, model) {
    if ((await statusOf(server, model))?.value !== "unloaded")
      await server.call("/models/unload", z.unknown(), { model });
    await settled(server, model, "loaded");
  },
};

async function describe(server: ServerClient, { id, status }: Entry): Promise<ServedModel> {
  const canLoad = status !== undefined;
  if (status && status.value !== "loaded") {
    // Asking for its properties would load it.
    const sizeFlag = status.args.findIndex((argument) => argument === "--ctx-size" || argument === "-c");
    return {
      id,
      loaded: false,
      canLoad,
      contextWindow: (sizeFlag >= 0 && Number(status.args[sizeFlag + 1])) || undefined,
    };
  }
  const props = await server.call(`/props?${new URLSearchParams({ model: id })}`, propsSchema);
  return {
    id,
    loaded: true,
    canLoad,
    contextWindow: props.default_generation_settings.n_ctx,
    input: props.modalities?.vision ? ["text", "image"] : ["text"],
    ...(props.chat_template.includes("enable_thinking") && SWITCHED_THINKING),
  };
}

async function statusOf(server: ServerClient, model: string): Promise<Entry["status"]> {
  return (await server.call("/models", listSchema)).data.find(({ id }) => id === model)?.status;
}

/** The model's status once it has left `passing`. */
async function settled(server: ServerClient, model: string, passing: string): Promise<Entry["status"]> {
  for (;;) {
    const status = await statusOf(server, model);
    if (status?.value !== passing) return status;
    await sleep(POLL_MS, undefined, { signal: server.signal });
  }
}
