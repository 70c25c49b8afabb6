// pi's summarizer, for an extension that compacts with a model of its own choice. The prompt is ours.

import type { Usage } from "../../providers/messages.ts";
import type { Model, ThinkingLevel } from "../../providers/model.ts";
import { CompactionModels } from "../../runtime/compaction/compaction-models.ts";
import { summarize } from "../../runtime/compaction/summary/summarize.ts";
import { withFileLists } from "../../runtime/compaction/summary/touched-files.ts";
import { SettingsManager } from "../../runtime/config/settings-manager.ts";
import type { CompactionDraft, CompactionPreparation } from "../../runtime/extensions/api/events/session.ts";
import type { AgentMessage } from "../../runtime/session/messages.ts";
import { masked, stream } from "./ai/requests.ts";
import type { StreamFn } from "./core/loop.ts";

export async function generateSummaryWithUsage(
  messages: AgentMessage[],
  model: Model,
  _reserveTokens?: number,
  apiKey?: string,
  headers?: Record<string, string>,
  signal: AbortSignal = new AbortController().signal,
  focus?: string,
  previousSummary?: string,
  thinkingLevel: ThinkingLevel = "off",
  streamFn: StreamFn = stream,
): Promise<{ text: string; usage?: Usage }> {
  const models = new CompactionModels(
    {
      models: {
        resolve: () => ({ model }),
        async complete(_model, context, options) {
          const events = await streamFn(model, masked(context), { ...options, apiKey, headers });
          const message = await events.result();
          return { message, failure: message.stopReason === "error" ? { kind: "invalid" } : undefined };
        },
      },
      settings: SettingsManager.inMemory(),
      selection: { model, thinkingLevel },
      announce: () => {},
    },
    { source: "compaction", reason: "manual" },
    signal,
    model.contextWindow,
  );
  const earlier: AgentMessage[] = previousSummary
    ? [{ role: "compactionSummary", summary: previousSummary, tokensBefore: 0, timestamp: 0 }]
    : [];
  return { text: await summarize(models, { messages: [...earlier, ...messages], focus }), usage: models.usage };
}

export async function generateSummary(...args: Parameters<typeof generateSummaryWithUsage>): Promise<string> {
  return (await generateSummaryWithUsage(...args)).text;
}

export async function compact(
  preparation: CompactionPreparation,
  model: Model,
  apiKey?: string,
  headers?: Record<string, string>,
  focus?: string,
  signal?: AbortSignal,
  ...rest: [ThinkingLevel?, StreamFn?]
): Promise<CompactionDraft> {
  const { messagesToSummarize, turnPrefixMessages, previousSummary, firstKeptEntryId, tokensBefore } = preparation;
  const { read, written, edited } = preparation.fileOps;
  const messages = [...messagesToSummarize, ...turnPrefixMessages];
  const request = [messages, model, undefined, apiKey, headers, signal, focus, previousSummary, ...rest] as const;
  const { text, usage } = await generateSummaryWithUsage(...request);
  const details = { readFiles: [...read], modifiedFiles: [...written.union(edited)] };
  return { summary: withFileLists(text, details), firstKeptEntryId, tokensBefore, details, usage };
}
