// Downloads a URL through the guard, and says what it holds.

import { documentTypeOf, tryOr } from "atomic-agent/internal";
import { type ExtensionAPI, type Fetched, fetchGuarded, type Resource, UserError } from "atomic-agent/plugin";
import { checkHost } from "./host-rules.ts";

const ACCEPT = "text/markdown, text/html;q=0.9, */*;q=0.8";
const SNIFFED_BYTES = 1024;

type Download = Exclude<Resource, { kind: "file" }> & { url: URL };

interface DownloadOptions {
  pi: ExtensionAPI;
  signal: AbortSignal;
  /** Leaves HTML as it is. */
  raw?: boolean;
  timeoutMs?: number;
}

export async function download(address: string, { pi, signal, raw, timeoutMs }: DownloadOptions): Promise<Download> {
  const checkRedirect = (next: URL): Promise<void> => checkHost(pi, next);
  const fetched = await fetchGuarded(address, { signal, timeoutMs, accept: raw ? undefined : ACCEPT, checkRedirect });
  const { url, status, headers, body } = fetched;
  if (status >= 300) throw new UserError(`${url.host} answered HTTP ${status}. ${adviceFor(status)}`);
  const mimeType = headers.get("content-type")?.split(";")[0]?.trim().toLowerCase() ?? "";
  const start = Buffer.from(body.subarray(0, SNIFFED_BYTES)).toString("latin1");
  if (start.startsWith("%PDF-")) return { kind: "bytes", url, bytes: body, mimeType: "application/pdf" };
  if (!raw && (await documentTypeOf("", mimeType))) return { kind: "bytes", url, bytes: body, mimeType };

  // Servers guess types from file names, and so call TypeScript a video.
  const isText = mimeType.startsWith("text/") || !/[\0-\x08]/.test(start);
  if (!isText) return { kind: "bytes", url, bytes: body, mimeType };
  const isHtml = mimeType ? mimeType.includes("html") : /^\s*<(!doctype )?html/i.test(start);
  const text = decode(fetched, isHtml ? start : "");
  if (raw || !isHtml) return { kind: "text", url, text };
  const { htmlToMarkdown } = await import("./html.ts");
  return { kind: "text", url, text: await htmlToMarkdown(text, url, signal) };
}

/** The header names the encoding, or else a page does so near its start. */
function decode({ headers, body }: Fetched, htmlStart: string): string {
  const label = /charset=["']?([\w-]+)/i.exec(`${headers.get("content-type")} ${htmlStart}`)?.[1];
  return tryOr(() => new TextDecoder(label as Bun.Encoding | undefined), new TextDecoder()).decode(body);
}

function adviceFor(status: number): string {
  if (status === 401 || status === 403) return "It needs a login or a browser; look for another source.";
  return status === 429 || status >= 500 ? "Try again later." : "Check the URL.";
}
