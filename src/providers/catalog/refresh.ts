// Brings the model lists up to date: models.dev's catalogue, and the providers that list an account's own.

import { statSync } from "node:fs";
import { replaceFile } from "../../platform/atomic-write.ts";
import { withTimeout } from "../../platform/concurrency.ts";
import { envSetting } from "../../platform/environment.ts";
import { errorCode, messageOf } from "../../platform/errors.ts";
import { USER_AGENT } from "../../platform/product.ts";
import { type Endpoint, type Endpoints, fetchJson } from "../request/endpoint.ts";
import { type HeaderMap, joinUrl } from "../request/http.ts";
import { MODEL_LISTS, type ModelList } from "./account-models.ts";
import type { ModelDefinition } from "./definition.ts";
import { downloadPath, downloadText, readDownload } from "./listing.ts";
import type { ModelCatalog } from "./model-catalog.ts";
import { toListing } from "./models-dev.ts";
import type { ProviderEntry } from "./provider.ts";

const CATALOG_URL = "https://models.dev/api.json";
const CHECK_INTERVAL_MS = 3_600_000;
const REQUEST_LIMIT_MS = 30_000;

export interface RefreshOptions {
  /** Ask even if the catalogue was checked within the hour, or no provider needs it. */
  force?: boolean;
  /** False only reads the files again. By default it is true unless offline. */
  allowNetwork?: boolean;
  signal?: AbortSignal;
}

export interface RefreshOutcome {
  updated: boolean;
  /** What failed. The lists that were there are kept. */
  errors: string[];
}

export async function refreshModels(
  catalog: ModelCatalog,
  endpoints: Endpoints,
  usable: ProviderEntry[],
  { force = false, signal }: RefreshOptions,
): Promise<RefreshOutcome> {
  const deadline = withTimeout(signal, REQUEST_LIMIT_MS);
  const outcome: RefreshOutcome = { updated: false, errors: [] };
  const attempt = async (what: string, work: Promise<boolean>): Promise<void> => {
    try {
      if (await work) outcome.updated = true;
    } catch (error) {
      const cause = errorCode(error) ?? messageOf(error);
      outcome.errors.push(`${what} was not updated: ${cause}. The previous list is still in use.`);
    }
  };
  const isNeeded = usable.some(({ builtIn }) => builtIn && !builtIn.discovery);
  const askAccount = async (entry: ProviderEntry, list: ModelList): Promise<boolean> =>
    catalog.remember(entry.id, await fetchList(await endpoints.ofProvider(entry), list, deadline));
  await Promise.all([
    (force || (isNeeded && isDue(catalog.agentDir))) && attempt("The model catalogue", download(catalog, deadline)),
    ...usable.map((entry) => {
      const list = catalog.usesAccountList(entry) && MODEL_LISTS.get(entry.id);
      return list && attempt(`The model list of ${entry.name}`, askAccount(entry, list));
    }),
  ]);
  return outcome;
}

/** Its time of change is that of the last attempt, so that failures too are an hour apart. */
function stampPath(agentDir: string): string {
  return `${downloadPath(agentDir)}.checked`;
}

function isDue(agentDir: string): boolean {
  const checkedAt = statSync(stampPath(agentDir), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return Math.abs(Date.now() - checkedAt) >= CHECK_INTERVAL_MS;
}

async function download(catalog: ModelCatalog, signal: AbortSignal): Promise<boolean> {
  const { agentDir } = catalog;
  replaceFile(stampPath(agentDir), "");
  const etag = readDownload(agentDir)?.etag;
  const url = envSetting("CATALOG_URL") ?? CATALOG_URL;
  const headers = { "user-agent": USER_AGENT, ...(etag && { "if-none-match": etag }) };
  const response = await fetch(url, { headers, signal });
  if (response.status === 304) return false;
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  const lines = toListing(await response.json().catch(() => undefined));
  if (!lines) throw new Error(`${url} did not send a catalogue`);
  replaceFile(downloadPath(agentDir), downloadText(lines, response.headers.get("etag") ?? undefined));
  catalog.relist();
  return true;
}

function fetchList(
  endpoint: Endpoint,
  { path, query, schema }: ModelList,
  signal: AbortSignal,
): Promise<ModelDefinition[]> {
  const accountId = endpoint.access.tokens?.accountId;
  const account: HeaderMap = typeof accountId === "string" ? { "chatgpt-account-id": accountId } : {};
  const url = new URL(joinUrl(endpoint.baseUrl, path));
  url.search ||= query ?? "";
  return fetchJson({ ...endpoint, headers: { ...account, ...endpoint.headers } }, url.href, schema, { signal });
}
