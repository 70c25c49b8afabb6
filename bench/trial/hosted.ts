// A hosted model in the player's place, through any Chat Completions endpoint.

import OpenAI from "openai";
import type { Model } from "./run.ts";

/** The key stays in this process: the agent and the commands that it runs never see it. */
export function hostedModel(id: string): Model {
  const { TRIAL_BASE_URL: baseURL, TRIAL_API_KEY: apiKey } = process.env;
  if (!baseURL || !apiKey) throw new Error("set TRIAL_BASE_URL and TRIAL_API_KEY to a Chat Completions endpoint");
  const client = new OpenAI({ baseURL, apiKey });
  return {
    id,
    async answer({ raw }) {
      const { messages, tools } = JSON.parse(raw);
      const [choice] = (await client.chat.completions.create({ model: id, messages, tools })).choices;
      if (!choice) throw new Error(`${id} sent no reply`);
      const calls = (choice.message.tool_calls ?? []).flatMap((call) =>
        call.type === "function" ? { name: call.function.name, args: call.function.arguments } : [],
      );
      return { text: choice.message.content ?? "", calls, truncated: choice.finish_reason === "length" };
    },
  };
}
