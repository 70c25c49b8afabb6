import type { ExtensionAPI, ExtensionToolContext } from "atomic-agent/plugin";
import * as z from "zod";
import { PROVIDERS } from "./config-file.ts";
import type { Checkouts } from "./fetch/checkouts.ts";

/** What a call has beside its arguments. */
export interface Invocation {
  pi: ExtensionAPI;
  ctx: ExtensionToolContext;
  signal: AbortSignal;
  checkouts: Checkouts;
  /** The keys of the configuration that the user has been told have no effect. */
  warned: Set<string>;
}

const list = z.array(z.string());

export const searchParameters = z.object({
  query: z.string().optional(),
  queries: list.optional(),
  numResults: z.int().optional(),
  recencyFilter: z.enum(["day", "week", "month", "year"]).optional(),
  domainFilter: list.optional(),
  provider: z.enum(["auto", ...PROVIDERS]).optional(),
  includeContent: z.boolean().optional(),
});
export type SearchInput = z.infer<typeof searchParameters>;

export const fetchParameters = z.object({
  urls: list,
  prompt: z.string().optional(),
  forceClone: z.boolean().optional(),
});
export type FetchInput = z.infer<typeof fetchParameters>;

export const storedParameters = z.object({
  responseId: z.string(),
  url: z.string().optional(),
  urlIndex: z.int().optional(),
  query: z.string().optional(),
  offset: z.int().optional(),
});
export type StoredInput = z.infer<typeof storedParameters>;
