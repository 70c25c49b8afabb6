import { UserError } from "atomic-agent/plugin";
import { KEY_VARIABLES } from "../config-file.ts";
import { askGemini } from "../gemini.ts";
import type { Access } from "../search/provider.ts";

const DEFAULT_PROMPT =
  "Summarise this video, then give a transcript with timestamps. Copy out any code or commands that are on screen.";

export type Video = { url: string } | { bytes: Uint8Array; mimeType: string };

/** The plain address of the YouTube video that a URL names, if it does. */
export function youTubeVideoOf({ hostname, pathname, searchParams }: URL): Video | undefined {
  if (!/(^|\.)(youtube\.com|youtu\.be)$/.test(hostname)) return undefined;
  const inPath = hostname === "youtu.be" ? /^\/([\w-]{11})$/ : /^\/(?:shorts|live|embed)\/([\w-]{11})$/;
  const id = inPath.exec(pathname)?.[1] ?? (pathname === "/watch" ? searchParams.get("v") : null);
  return id ? { url: `https://www.youtube.com/watch?v=${encodeURIComponent(id)}` } : undefined;
}

export async function watch(video: Video, prompt: string | undefined, access: Omit<Access, "key">): Promise<string> {
  const key = await access.config.keyFor("gemini");
  if (!key) {
    throw new UserError(
      `A video needs a Gemini key: ${KEY_VARIABLES.gemini}, or geminiApiKey in ${access.config.file}.`,
    );
  }
  const media =
    "url" in video
      ? { fileData: { fileUri: video.url } }
      : { inlineData: { mimeType: video.mimeType, data: video.bytes.toBase64() } };
  return (await askGemini({ parts: [media, { text: prompt || DEFAULT_PROMPT }] }, { ...access, key })).text;
}
