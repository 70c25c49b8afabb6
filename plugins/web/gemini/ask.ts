import { UserError } from "atomic-agent/plugin";
import * as z from "zod";
import { callService, type ServiceAccess } from "../service.ts";

/** Watching a long video takes it minutes. */
const TIMEOUT_MS = 180_000;

const candidateSchema = z.object({
  content: z.object({ parts: z.array(z.object({ text: z.string().default("") })).default([]) }).optional(),
  finishReason: z.string().optional(),
  groundingMetadata: z
    .object({
      groundingChunks: z
        .array(z.object({ web: z.object({ uri: z.string(), title: z.string().optional() }).optional() }))
        .default([]),
    })
    .optional(),
});

export interface GeminiAnswer {
  text: string;
  sources: { uri: string; title?: string | undefined }[];
}

export async function askGemini(
  request: { parts: object[]; tools?: object[] },
  { key, config, signal }: ServiceAccess,
): Promise<GeminiAnswer> {
  const { candidates } = await callService({
    url: `${config.geminiUrl}/v1beta/models/${encodeURIComponent(config.geminiModel)}:generateContent`,
    headers: { "x-goog-api-key": key },
    body: { contents: [{ role: "user", parts: request.parts }], tools: request.tools },
    answer: z.object({ candidates: z.array(candidateSchema).default([]) }),
    signal,
    timeoutMs: TIMEOUT_MS,
  });
  const [first] = candidates;
  const text = first?.content?.parts.map((part) => part.text).join("");
  if (!text) throw new UserError(`Gemini gave no answer (${first?.finishReason ?? "the request was blocked"})`);
  return { text, sources: first?.groundingMetadata?.groundingChunks.flatMap(({ web }) => web ?? []) ?? [] };
}
