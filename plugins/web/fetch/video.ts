import { statSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { canonicalPath, formatSize, resolvePath, UserError } from "atomic-agent/plugin";
import { KEY_VARIABLES } from "../config-file.ts";
import { askGemini, withUpload } from "../gemini.ts";
import type { ServiceAccess } from "../service.ts";

const DEFAULT_PROMPT =
  "Summarise this video, then give a transcript with timestamps. Copy out any code or commands that are on screen.";
/** Gemini takes 20 MB in a request, and base64 adds a third. */
const MAX_INLINE_BYTES = 10 * 1024 ** 2;
const MAX_UPLOAD_BYTES = 2 * 1024 ** 3;
const VIDEO_FILE = /\.(mp4|m4v|mov|webm|mkv|avi|wmv|flv|mpe?g|3gp)$/i;

/** The plain address of the YouTube video that a URL names, if it does. */
export function youTubeVideoOf({ hostname, pathname, searchParams }: URL): URL | undefined {
  if (!/(^|\.)(youtube\.com|youtu\.be)$/.test(hostname)) return undefined;
  const inPath = hostname === "youtu.be" ? /^\/([\w-]{11})$/ : /^\/(?:shorts|live|embed)\/([\w-]{11})$/;
  const id = inPath.exec(pathname)?.[1] ?? (pathname === "/watch" ? searchParams.get("v") : null);
  return id ? new URL(`https://www.youtube.com/watch?v=${encodeURIComponent(id)}`) : undefined;
}

export function namesLocalVideo(address: string): boolean {
  return VIDEO_FILE.test(address) && !/^(?!file:)\w+:\/\//i.test(address);
}

/** The video at a path or a file: URL. */
export function openLocalVideo(address: string, cwd: string): Blob {
  const path = canonicalPath(/^file:/i.test(address) ? fileURLToPath(address) : resolvePath(address, cwd));
  const status = statSync(path, { throwIfNoEntry: false });
  if (!status) throw new UserError(`${path} does not exist. Check the path.`);
  // Judged by its real name, since a link called demo.mp4 could lead to any file, and this one leaves the machine.
  if (!status.isFile() || !VIDEO_FILE.test(path)) throw new UserError(`${path} is not a video file.`);
  if (status.size <= MAX_UPLOAD_BYTES) return Bun.file(path);
  throw new UserError(`${path} is over the limit of ${formatSize(MAX_UPLOAD_BYTES)}. Cut or compress it.`);
}

/** `video` is a YouTube address, which Gemini opens itself, or the video's bytes. */
export async function watch(video: URL | Blob, job: Omit<ServiceAccess, "key"> & { prompt?: string }): Promise<string> {
  const { config, signal, prompt } = job;
  const key = await config.keyFor("gemini");
  if (!key)
    throw new UserError(`A video needs a Gemini key: ${KEY_VARIABLES.gemini}, or geminiApiKey in ${config.file}.`);
  const access = { key, config, signal };
  const askAbout = async (media: object): Promise<string> =>
    (await askGemini(access, [media, { text: prompt || DEFAULT_PROMPT }])).answer;

  if (video instanceof URL) return askAbout({ fileData: { fileUri: video.href } });
  const mimeType = video.type;
  if (video.size > MAX_INLINE_BYTES) {
    return withUpload(video, access, (fileUri) => askAbout({ fileData: { fileUri, mimeType } }));
  }
  return askAbout({ inlineData: { mimeType, data: (await video.bytes()).toBase64() } });
}
