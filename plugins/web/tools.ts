// `web_search` and `fetch_content`. Each takes a batch, which is an error only if all of it fails.

import { Limiter } from "atomic-agent/internal";
import { type ImageContent, messageOf, type ToolResult, textBlock, UserError } from "atomic-agent/plugin";
import { loadConfig } from "./config.ts";
import { fetchOne } from "./fetch/fetch-one.ts";
import { checkHost } from "./fetch/host-rules.ts";
import type { FetchInput, Invocation, SearchInput } from "./parameters.ts";
import { type Item, present } from "./responses.ts";
import { search } from "./search/search.ts";

const AT_ONCE = 3;
const MAX_BATCH = 20;

type Outcome = Item & { failed?: true; image?: ImageContent; links?: string[] };

export async function webSearch(input: SearchInput, invocation: Invocation): Promise<ToolResult> {
  const job = { ...invocation, config: loadConfig(invocation), cloning: "never" } as const;
  const queries = batchOf([input.query ?? "", ...(input.queries ?? [])], "queries");
  const searches = await runBatch("query", queries, job.signal, (query) => search(query, input, job));
  const links = input.includeContent ? [...new Set(searches.flatMap(({ links = [] }) => links))] : [];
  const pages = await runBatch("url", links.slice(0, MAX_BATCH), job.signal, async (url) => {
    await checkHost(job.pi, new URL(url));
    return fetchOne(url, job);
  });
  return resultOf([...searches, ...pages], invocation);
}

export async function fetchContent(input: FetchInput, invocation: Invocation): Promise<ToolResult> {
  const { ctx, signal } = invocation;
  // A session that may not read files may not upload them either.
  const cwd = ctx.tools.some(({ name }) => name === "read") ? ctx.cwd : undefined;
  const cloning = input.forceClone ? "always" : "if-small";
  const job = { ...invocation, config: loadConfig(invocation), cloning, cwd, prompt: input.prompt } as const;
  return resultOf(await runBatch("url", batchOf(input.urls, "urls"), signal, (url) => fetchOne(url, job)), invocation);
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
  work: (key: string) => Promise<Omit<Outcome, "kind" | "key">>,
): Promise<Outcome[]> {
  const limiter = new Limiter(AT_ONCE);
  const attempt = async (key: string): Promise<Outcome> => {
    try {
      return { kind, key, ...(await limiter.run(() => work(key))) };
    } catch (error) {
      signal.throwIfAborted();
      return { kind, key, text: `Failed: ${messageOf(error)}`, failed: true };
    }
  };
  return Promise.all(keys.map(attempt));
}

async function resultOf(outcomes: readonly Outcome[], invocation: Invocation): Promise<ToolResult> {
  if (outcomes.every(({ failed }) => failed)) {
    throw new UserError(outcomes.map(({ key, text }) => `${key}: ${text}`).join("\n"));
  }
  return { content: [textBlock(await present(outcomes, invocation)), ...outcomes.flatMap(({ image }) => image ?? [])] };
}
