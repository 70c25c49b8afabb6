// Counts a run's tokens with o200k, and prices them as a provider with a prompt cache would.

import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import type { ModelRequest, Reply } from "../../test/support/scripted-model.ts";

/** Dollars per million tokens. */
export const PRICES = { input: 3, cacheWrite: 3.75, cacheRead: 0.3, output: 15 };
/** The role and delimiters around each message. */
const MESSAGE_TOKENS = 4;

export interface Usage {
  requests: number;
  input: number;
  output: number;
  cost: number;
  /** The input of all requests, by where it came from. */
  inputBySource: Record<string, number>;
}

export interface Exchange {
  request: ModelRequest;
  reply: Reply;
}

interface WireRequest {
  tools?: { function: object }[];
  messages: { tool_calls?: { id: string; function: { name: string; arguments: string } }[] }[];
}

interface Part {
  source: string;
  text: string;
}

/** The tool declarations of a request, one line of JSON each. */
export function declarations(request: ModelRequest): string {
  const { tools = [] }: WireRequest = JSON.parse(request.raw);
  return tools.map((tool) => JSON.stringify(tool.function)).join("\n");
}

/** A request in the order in which a prompt cache sees it. */
function partsOf(request: ModelRequest): Part[] {
  const { messages }: WireRequest = JSON.parse(request.raw);
  const calls = new Map(messages.flatMap(({ tool_calls = [] }) => tool_calls.map((call) => [call.id, call.function])));
  const history = request.messages.map(({ role, text, callIds }): Part => {
    const own = callIds.flatMap((id) => calls.get(id) ?? []);
    if (role === "tool") return { source: `results of ${own[0]?.name}`, text };
    if (role === "user") return { source: "user messages", text };
    return { source: "earlier replies", text: text + own.map((call) => call.name + call.arguments).join("") };
  });
  return [
    { source: "tool list", text: declarations(request) },
    { source: "system prompt", text: request.system },
    ...history,
  ];
}

function replyText({ text = "", calls = [] }: Reply): string {
  return text + calls.map(({ name, args }) => name + (typeof args === "string" ? args : JSON.stringify(args))).join("");
}

function tokensOf(text: string): number {
  return countTokens(text, { disallowedSpecial: new Set() }) + MESSAGE_TOKENS;
}

export function measure(exchanges: Exchange[]): Usage {
  const usage: Usage = { requests: exchanges.length, input: 0, output: 0, cost: 0, inputBySource: {} };
  let previous: Part[] = [];
  for (const { request, reply } of exchanges) {
    const parts = partsOf(request);
    let cached = true;
    for (const [index, { source, text }] of parts.entries()) {
      const tokens = tokensOf(text);
      cached &&= previous[index]?.text === text;
      usage.input += tokens;
      usage.inputBySource[source] = (usage.inputBySource[source] ?? 0) + tokens;
      usage.cost += (tokens * (cached ? PRICES.cacheRead : PRICES.cacheWrite)) / 1e6;
    }
    const output = tokensOf(replyText(reply));
    usage.output += output;
    usage.cost += (output * PRICES.output) / 1e6;
    previous = parts;
  }
  return usage;
}
