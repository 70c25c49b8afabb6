// The catalogue as text: a header line, then one line for each model, `<provider> TAB <JSON>`, grouped by provider.
// One provider's models are found by a string search, so start-up parses none that it does not use.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { VERSION } from "../../platform/product.ts";
import { readTextFile } from "../../platform/text-file.ts";
import { type ModelDefinition, modelDefinitionSchema } from "./definition.ts";
import snapshotPath from "./snapshot.generated.txt" with { type: "file" };

const headerSchema = z.object({ version: z.literal(VERSION), etag: z.string().optional() });

export interface DownloadedListing {
  etag?: string;
  text: string;
}

export function listingLine(provider: string, model: ModelDefinition): string {
  return `\n${provider}\t${JSON.stringify(model)}`;
}

export function downloadPath(agentDir: string): string {
  return join(agentDir, "cache", "models.txt");
}

export function downloadText(lines: string, etag: string | undefined): string {
  return `${JSON.stringify({ version: VERSION, etag })}${lines}\n`;
}

/** Undefined if there is none, if it is damaged, or if another release wrote it: ours may embed newer data. */
export function readDownload(agentDir: string): DownloadedListing | undefined {
  try {
    const text = readTextFile(downloadPath(agentDir)) ?? "";
    return { text, etag: headerSchema.parse(JSON.parse(text.slice(0, text.indexOf("\n")))).etag };
  } catch {
    return undefined;
  }
}

/** One provider's models in a listing; undefined if it has none, or a damaged line. */
export function modelsIn(text: string, provider: string): ModelDefinition[] | undefined {
  const prefix = `\n${provider}\t`;
  const start = text.indexOf(prefix);
  if (start < 0) return undefined;
  const lines = text.slice(start + prefix.length, text.indexOf("\n", text.lastIndexOf(prefix) + 1)).split(prefix);
  try {
    return lines.map((line) => modelDefinitionSchema.parse(JSON.parse(line)));
  } catch {
    return undefined;
  }
}

/** The last download, with the embedded snapshot behind it. Neither is read until it is needed. */
export class Listing {
  readonly #agentDir: string;
  #download: string | undefined;
  #snapshot: string | undefined;

  constructor(agentDir: string) {
    this.#agentDir = agentDir;
  }

  modelsOf(provider: string): ModelDefinition[] {
    this.#download ??= readDownload(this.#agentDir)?.text ?? "";
    const downloaded = modelsIn(this.#download, provider);
    if (downloaded) return downloaded;
    this.#snapshot ??= readFileSync(snapshotPath, "utf8");
    return modelsIn(this.#snapshot, provider) ?? [];
  }
}
