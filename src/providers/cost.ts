import type { Cost, Usage } from "./messages.ts";
import type { Model, Prices } from "./model.ts";

const TOKENS_PER_PRICE = 1_000_000;
/** A cache entry that lives for an hour costs this many times the input price to write. */
const LONG_CACHE_WRITE_FACTOR = 2;

export type TokenCounts = Omit<Usage, "totalTokens" | "cost">;

export function inputTokensOf({ input, cacheRead, cacheWrite }: TokenCounts): number {
  return input + cacheRead + cacheWrite;
}

export function calculateCost(model: Pick<Model, "cost">, counts: TokenCounts): Cost {
  const prices = pricesAt(model.cost, inputTokensOf(counts));
  const longWrites = counts.cacheWrite1h ?? 0;
  const input = (counts.input * prices.input) / TOKENS_PER_PRICE;
  const output = (counts.output * prices.output) / TOKENS_PER_PRICE;
  const cacheRead = (counts.cacheRead * prices.cacheRead) / TOKENS_PER_PRICE;
  const cacheWrite =
    ((counts.cacheWrite - longWrites) * prices.cacheWrite + longWrites * prices.input * LONG_CACHE_WRITE_FACTOR) /
    TOKENS_PER_PRICE;
  return { input, output, cacheRead, cacheWrite, total: input + output + cacheRead + cacheWrite };
}

/** The highest tier that the input passes prices the whole request. */
function pricesAt(cost: Model["cost"], inputTokens: number): Prices {
  const passed = cost.tiers?.filter((tier) => inputTokens > tier.inputTokensAbove) ?? [];
  return passed.sort((a, b) => b.inputTokensAbove - a.inputTokensAbove)[0] ?? cost;
}
