import { UserError } from "../platform/errors.ts";
import type { Cost, Usage } from "./messages.ts";
import { type Model, modelKey, type Prices } from "./model.ts";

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
  const total = input + output + cacheRead + cacheWrite;
  return { input, output, cacheRead, cacheWrite, total, ...(model.cost.unknown && { unknown: true }) };
}

/** Adds `usage` to `sum`, in place. */
export function addUsage(sum: Usage, usage: Usage): void {
  for (const kind of ["input", "output", "cacheRead", "cacheWrite"] as const) {
    sum[kind] += usage[kind];
    sum.totalTokens += usage[kind];
    sum.cost[kind] += usage.cost[kind];
  }
  sum.cost.total += usage.cost.total;
  if (usage.cost.unknown) sum.cost.unknown = true;
}

/** A limit on cost would never be reached by a model that counts as free. `limit` is its name, for the user. */
export function requirePrice(model: Model, limit: string): void {
  if (!model.cost.unknown) return;
  throw new UserError(
    `${limit} cannot be enforced: the price of ${modelKey(model)} is unknown. Give it a "cost" in models.json, or choose another model.`,
  );
}

/** The highest tier that the input passes prices the whole request. */
function pricesAt(cost: Model["cost"], inputTokens: number): Prices {
  const passed = cost.tiers?.filter((tier) => inputTokens > tier.inputTokensAbove) ?? [];
  return passed.sort((a, b) => b.inputTokensAbove - a.inputTokensAbove)[0] ?? cost;
}
