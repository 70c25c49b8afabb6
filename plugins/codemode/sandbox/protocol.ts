// What passes between atomic and the thread that runs a script.

import * as z from "zod";

export const STORE_LIMITS = { valueChars: 256 * 1024, totalChars: 1024 * 1024 };

/** The cells of shared memory by which the threads tell each other things while a script computes, when no message can pass. */
export const FLAGS = { computing: 0, stopped: 1 };

export interface ScriptJob {
  code: string;
  tools: { name: string; description: string }[];
  /** Each value is JSON text. */
  store: Record<string, string>;
}

export type Settlement = { id: number; value: unknown } | { id: number; error: string };

export type ToSandbox =
  { type: "start"; job: ScriptJob; flags: Int32Array } | { type: "settle"; settlement: Settlement };

const scriptRequest = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("tool"), name: z.string(), args: z.record(z.string(), z.unknown()) }),
  z.object({
    kind: z.literal("searchTools"),
    query: z.string(),
    limit: z.int().positive().optional(),
    namespace: z.string().optional(),
  }),
  z.object({ kind: z.literal("describeTool"), name: z.string() }),
  z.object({ kind: z.literal("describeNamespace"), name: z.string() }),
]);
export type ScriptRequest = z.infer<typeof scriptRequest>;

/** A script can redefine whatever the prelude relies on, so nothing that comes out is taken on trust. */
export const fromSandbox = z.discriminatedUnion("type", [
  z.object({ type: z.literal("request"), id: z.int(), request: scriptRequest }),
  z.object({ type: z.literal("text"), text: z.string() }),
  z.object({ type: z.literal("image"), data: z.string() }),
  z.object({ type: z.literal("completed"), changes: z.record(z.string(), z.string().nullable()) }),
  z.object({ type: z.literal("failed"), error: z.string() }),
]);
export type FromSandbox = z.infer<typeof fromSandbox>;
