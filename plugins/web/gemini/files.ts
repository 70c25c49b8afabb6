// Gemini's file store, for media that is too large to go inside a request.

import { setTimeout as sleep } from "node:timers/promises";
import { UserError } from "atomic-agent/plugin";
import * as z from "zod";
import { callService, requestService, type ServiceAccess } from "../service.ts";

/** For sending a file, and again for Gemini to prepare it. */
const LIMIT_MS = 600_000;
const POLL_MS = 1_000;

const fileSchema = z.object({ name: z.string(), uri: z.string(), state: z.string().optional() });
type StoredFile = z.infer<typeof fileSchema>;

/** Uploads `media`, gives its URI to `use`, and deletes it again. */
export async function withUpload<T>(media: Blob, access: ServiceAccess, use: (uri: string) => Promise<T>): Promise<T> {
  const file = await upload(media, access);
  try {
    await untilPrepared(file, access);
    return await use(file.uri);
  } finally {
    // Also after an abort. Should this fail, Gemini drops the file itself within two days.
    await requestService({ ...addressOf(file, access), method: "DELETE" }).catch(() => {});
  }
}

async function upload(media: Blob, { config, key, signal }: ServiceAccess): Promise<StoredFile> {
  const opened = await requestService({
    url: `${config.geminiUrl}/upload/v1beta/files`,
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
  const { file } = await callService({
    url,
    headers: { "x-goog-upload-command": "upload, finalize", "x-goog-upload-offset": "0" },
    body: media,
    answer: z.object({ file: fileSchema }),
    signal,
    timeoutMs: LIMIT_MS,
  });
  return file;
}

async function untilPrepared(file: StoredFile, access: ServiceAccess): Promise<void> {
  const signal = AbortSignal.any([access.signal, AbortSignal.timeout(LIMIT_MS)]);
  let { state } = file;
  while (state === "PROCESSING") {
    await sleep(POLL_MS, undefined, { signal });
    ({ state } = await callService({ ...addressOf(file, access), method: "GET", answer: fileSchema, signal }));
  }
  if (state === "FAILED") throw new UserError("Gemini could not read the file. Convert it to MP4.");
}

function addressOf(
  { name }: StoredFile,
  { config, key }: ServiceAccess,
): { url: string; headers: Record<string, string> } {
  return { url: `${config.geminiUrl}/v1beta/${name}`, headers: { "x-goog-api-key": key } };
}
