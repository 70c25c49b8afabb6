// The catalogue as text: a header line, then one line for each model, `<provider> TAB <JSON>`, grouped by provider.
// One provider's models are found by a string search, so start-up parses none that it does not use.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { tryOr } from "../../platform/errors.ts";
import { VERSION } from "../../platform/product.ts";
import { readTextFile } from "../../platform/text-file.ts";
import type { ModelDefinition } from "./definition.ts";
import snapshotPath from "./snapshot.generated.txt" with { type: "file" };

const headerSchema = z.object({ version: z.literal(VERSION), etag: z.string().optional(), checksum: z.number() });

export function listingLine(provider: string, model: ModelDefinition): string {
  return `\n${provider}\t${JSON.stringify(model)}`;
}

export function downloadPath(agentDir: string): string {
  return join(agentDir, "cache", "models.txt");
}

export function downloadText(lines: string, etag: string | undefined): string {
  const body = `${lines}\n`;
  return JSON.stringify({ version: VERSION, etag, checksum: Bun.hash.crc32(body) }) + body;
}

/** Undefined if there is none, if it is damaged, or if another release wrote it: ours may embed newer data. */
export function readDownload(agentDir: string): { text: string; etag?: string } | undefined {
  return tryOr(() => {
    const text = readTextFile(downloadPath(agentDir)) ?? "";
    const bodyStart = text.indexOf("\n");
    const { etag, checksum } = headerSchema.parse(JSON.parse(text.slice(0, bodyStart)));
    return Bun.hash.crc32(text.slice(bodyStart)) === checksum ? { text, etag } : undefined;
  });
}

/** One provider's models in a listing; undefined if it has none. */
function modelsIn(text: string, provider: string): ModelDefinition[] | undefined {
  const prefix = `\n${provider}\t`;
  const start = text.indexOf(prefix);
  if (start < 0) return undefined;
  const lines = text.slice(start + prefix.length, text.indexOf("\n", text.lastIndexOf(prefix) + 1)).split(prefix);
  // Only scripts/catalog.ts and our own refresh write these lines, and both have checked them.
  return lines.map((line): ModelDefinition => JSON.parse(line));
}

/** The last download, with the embedded snapshot behind it. Neither is read until it is needed. */
export function openListing(agentDir: string): (provider: string) => ModelDefinition[] {
  let download: string | undefined;
  let snapshot: string | undefined;
  return (provider) => {
    download ??= readDownload(agentDir)?.text ?? "";
    const downloaded = modelsIn(download, provider);
    if (downloaded) return downloaded;
    snapshot ??= readFileSync(snapshotPath, "utf8");
    return modelsIn(snapshot, provider) ?? [];
  };
}
