// `web_search` and `fetch_content`. Each takes a batch, which is an error only if all of it fails.

import { Limiter } from "atomic-agent/internal";
import {
  type ExtensionAPI,
  type ExtensionToolContext,
  type ImageContent,
  messageOf,
  type ToolResult,
  textBlock,
  UserError,
} from "atomic-agent/plugin";
import { loadConfig, type WebConfig } from "./config.ts";
import type { Checkouts } from "./fetch/checkouts.ts";
import { type FetchJob, fetchOne } from "./fetch/fetch-one.ts";
import type { FetchInput, SearchInput } from "./parameters.ts";
import { type Item, present } from "./responses.ts";
import { describeResults, requestOf, search } from "./search/search.ts";

const AT_ONCE = 3;
const MAX_BATCH = 20;

interface Invocation {
  pi: ExtensionAPI;
  ctx: ExtensionToolContext;
  signal: AbortSignal;
  checkouts: Checkouts;
  /** The keys of the configuration that the user has been told have no effect. */
  warned: Set<string>;
}

interface Outcome {
  item: Item;
  failed: boolean;
  image?: ImageContent | undefined;
  links?: string[];
}

export async function webSearch(input: SearchInput, invocation: Invocation): Promise<ToolResult> {
  const { signal, checkouts } = invocation;
  const config = configOf(invocation);
  const queries = batchOf([input.query ?? "", ...(input.queries ?? [])], "queries");
  const searches = await runBatch("query", queries, signal, async (query) => {
    const findings = await search(requestOf(query, input), input.provider, config, signal);
    return { text: describeResults(findings), links: findings.hits.map(({ url }) => url) };
  });
  const links = input.includeContent ? [...new Set(searches.flatMap(({ links = [] }) => links))] : [];
  const pages = await fetchAll(links.slice(0, MAX_BATCH), { config, signal, checkouts, cloning: "never" });
  return resultOf([...searches, ...pages], invocation);
}

export async function fetchContent(input: FetchInput, invocation: Invocation): Promise<ToolResult> {
  const { ctx, signal, checkouts } = invocation;
  const job: FetchJob = {
    config: configOf(invocation),
    signal,
    checkouts,
    cloning: input.forceClone ? "always" : "if-small",
    // A session that may not read files may not upload them either.
    cwd: ctx.tools.some(({ name }) => name === "read") ? ctx.cwd : undefined,
    prompt: input.prompt,
  };
  return resultOf(await fetchAll(batchOf(input.urls, "urls"), job), invocation);
}

/** Read for each call, so that a key that the user has just added works at once. */
function configOf({ pi, warned }: Invocation): WebConfig {
  const config = loadConfig(pi.agentDir, pi.registerSecret);
  const unreported = config.ignored.filter((key) => !warned.has(key));
  if (unreported.length > 0) pi.warn(`${config.file}: ignoring ${unreported.join(", ")}.`);
  for (const key of unreported) warned.add(key);
  return config;
}

function fetchAll(urls: readonly string[], job: FetchJob): Promise<Outcome[]> {
  return runBatch("url", urls, job.signal, (url) => fetchOne(url, job));
}

function batchOf(values: readonly string[], name: string): string[] {
  const batch = [...new Set(values.map((value) => value.trim()).filter(Boolean))];
  if (batch.length === 0 || batch.length > MAX_BATCH) throw new UserError(`Give from 1 to ${MAX_BATCH} ${name}.`);
  return batch;
}

function runBatch(
  kind: Item["kind"],
  keys: readonly string[],
  signal: AbortSignal,
  work: (key: string) => Promise<Pick<Outcome, "image" | "links"> & { text: string }>,
): Promise<Outcome[]> {
  const limiter = new Limiter(AT_ONCE);
  const attempt = async (key: string): Promise<Outcome> => {
    try {
      const { text, ...extras } = await limiter.run(() => work(key));
      return { item: { kind, key, text }, failed: false, ...extras };
    } catch (error) {
      signal.throwIfAborted();
      return { item: { kind, key, text: `Failed: ${messageOf(error)}` }, failed: true };
    }
  };
  return Promise.all(keys.map(attempt));
}

async function resultOf(outcomes: readonly Outcome[], { pi, ctx }: Invocation): Promise<ToolResult> {
  const items = outcomes.map(({ item }) => item);
  if (outcomes.every(({ failed }) => failed)) {
    throw new UserError(items.map(({ key, text }) => `${key}: ${text}`).join("\n"));
  }
  return { content: [textBlock(await present(items, pi, ctx)), ...outcomes.flatMap(({ image }) => image ?? [])] };
}
