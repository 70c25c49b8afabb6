import * as z from "zod";
import type { Probe } from "./probe.ts";

const listSchema = z.object({
  data: z.array(
    z.object({ id: z.string(), type: z.string(), state: z.string(), loaded_context_length: z.int().optional() }),
  ),
});

/** It loads a model when one is first asked for, and reports a prompt that is too long for it. */
export const lmStudio: Probe = {
  assumedWindow: 32_768,

  async list(server) {
    const { data } = await server.call("/api/v0/models", listSchema);
    return data
      .filter(({ type }) => type === "llm" || type === "vlm")
      .map(({ id, type, state, loaded_context_length }) => ({
        id,
        loaded: state === "loaded",
        contextWindow: loaded_context_length || undefined,
        input: type === "vlm" ? ["text", "image"] : ["text"],
      }));
  },
};
