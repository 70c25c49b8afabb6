import * as z from "zod";
import type { Probe, ServedModel, ServerClient } from "./probe.ts";

const tagsSchema = z.object({ models: z.array(z.object({ name: z.string(), remote_host: z.string().optional() })) });
const runningSchema = z.object({ models: z.array(z.object({ name: z.string(), context_length: z.int().optional() })) });
const detailsSchema = z.object({
  capabilities: z.array(z.string()).default(["tools"]),
  parameters: z.string().default(""),
  model_info: z.record(z.string(), z.unknown()).default({}),
});

/** Ollama serves far less than a model was trained for, and drops the rest of a longer prompt without a word. */
export const ollama: Probe = {
  assumedWindow: 4_096,

  async list(server) {
    const [{ models }, running] = await Promise.all([
      server.call("/api/tags", tagsSchema),
      server.call("/api/ps", runningSchema),
    ]);
    const described = models.map(async ({ name, remote_host }): Promise<ServedModel[]> => {
      const model = await describe(server, name, remote_host !== undefined);
      const live = running.models.find((candidate) => candidate.name === name);
      if (!model) return [];
      return [live ? { ...model, loaded: true, contextWindow: live.context_length || model.contextWindow } : model];
    });
    return (await Promise.all(described)).flat();
  },

  async load(server, model) {
    await server.call("/api/generate", z.unknown(), { model, stream: false });
  },
};

/** Undefined for a model that cannot call tools. */
async function describe(server: ServerClient, id: string, isHosted: boolean): Promise<ServedModel | undefined> {
  const { capabilities, parameters, model_info } = await server.call("/api/show", detailsSchema, { model: id });
  if (!capabilities.includes("tools")) return undefined;
  const trained = Object.entries(model_info).find(([key]) => key.endsWith(".context_length"))?.[1];
  const configured = /^num_ctx\s+(\d+)/m.exec(parameters)?.[1];
  return {
    id,
    loaded: isHosted,
    contextWindow: Number(isHosted ? trained : configured) || undefined,
    input: capabilities.includes("vision") ? ["text", "image"] : ["text"],
    ...(capabilities.includes("thinking") && { reasoning: true, thinkingLevelMap: { off: "none", minimal: null } }),
  };
}
