// Gemini, which searches the web and watches videos.

import { setTimeout as sleep } from "node:timers/promises";
import { UserError } from "atomic-agent/plugin";
import * as z from "zod";
import { callService, requestService, type ServiceAccess } from "./service.ts";

/** Watching a long video takes it minutes. */
const ANSWER_LIMIT_MS = 180_000;
/** For sending a file, and again for Gemini to prepare it. */
const UPLOAD_LIMIT_MS = 600_000;
const POLL_MS = 1_000;

const text = z.string().default("");
const sourceSchema = z.object({ web: z.object({ uri: z.string(), title: text }).optional() });
/** A passage of the answer, and the sources that it rests on. */
const supportSchema = z.object({
  segment: z.object({ text }).optional(),
  groundingChunkIndices: z.array(z.int()).default([]),
});
const groundingSchema = z.object({
  groundingChunks: z.array(sourceSchema).default([]),
  groundingSupports: z.array(supportSchema).default([]),
});
const candidateSchema = z.object({
  content: z.object({ parts: z.array(z.object({ text })).default([]) }).optional(),
  finishReason: z.string().optional(),
  groundingMetadata: groundingSchema.prefault({}),
});
const answerSchema = z.object({ candidates: z.array(candidateSchema).default([]) });
const fileSchema = z.object({ name: z.string(), uri: z.string(), state: z.string().optional() });

export async function askGemini(
  { key, config, signal }: ServiceAccess,
  parts: object[],
  tools?: object[],
): Promise<z.infer<typeof groundingSchema> & { answer: string }> {
  const url = `${config.geminiUrl}/v1beta/models/${encodeURIComponent(config.geminiModel)}:generateContent`;
  const body = { contents: [{ role: "user", parts }], tools };
  const request = { headers: { "x-goog-api-key": key }, body, signal, timeoutMs: ANSWER_LIMIT_MS };
  const [first] = (await callService(url, answerSchema, request)).candidates;
  const answer = first?.content?.parts.map((part) => part.text).join("");
  if (first && answer) return { answer, ...first.groundingMetadata };
  throw new UserError(`Gemini gave no answer (${first?.finishReason ?? "the request was blocked"})`);
}

/** Puts `media` in Gemini's file store, gives its URI to `use`, and deletes it again. */
export async function withUpload<T>(media: Blob, access: ServiceAccess, use: (uri: string) => Promise<T>): Promise<T> {
  let { name, uri, state } = await upload(media, access);
  const url = `${access.config.geminiUrl}/v1beta/${name}`;
  const headers = { "x-goog-api-key": access.key };
  const signal = AbortSignal.any([access.signal, AbortSignal.timeout(UPLOAD_LIMIT_MS)]);
  try {
    while (state === "PROCESSING") {
      await sleep(POLL_MS, undefined, { signal });
      ({ state } = await callService(url, fileSchema, { headers, signal }));
    }
    if (state === "FAILED") throw new UserError("Gemini could not read the file. Convert it to MP4.");
    return await use(uri);
  } finally {
    // Also after an abort. Should this fail, Gemini drops the file itself within two days.
    await requestService(url, { method: "DELETE", headers }).catch(() => {});
  }
}

async function upload(media: Blob, { config, key, signal }: ServiceAccess): Promise<z.infer<typeof fileSchema>> {
  const opened = await requestService(`${config.geminiUrl}/upload/v1beta/files`, {
    headers: {
      "x-goog-api-key": key,
      "x-goog-upload-protocol": "resumable",
      "x-goog-upload-command": "start",
      "x-goog-upload-header-content-length": `${media.size}`,
      "x-goog-upload-header-content-type": media.type,
    },
    body: { file: {} },
    signal,
  });
  const url = opened.headers.get("x-goog-upload-url");
  if (!url) throw new UserError("Gemini gave no address to upload to");
  const headers = { "x-goog-upload-command": "upload, finalize", "x-goog-upload-offset": "0" };
  const request = { headers, body: media, signal, timeoutMs: UPLOAD_LIMIT_MS };
  return (await callService(url, z.object({ file: fileSchema }), request)).file;
}
