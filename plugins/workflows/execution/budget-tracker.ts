import type { Entry } from "../engine/journal.ts";
import type { Budget, Spent } from "../engine/records.ts";
import { spentBy } from "../runs/view.ts";

const DEFAULT_WARN_PERCENT = 80;

/** What a run has used over all its executions, against its budget. Time counts only while it is at work. */
export class BudgetTracker {
  readonly #budget: Budget;
  readonly #warn: (message: string) => void;
  readonly #spent: Spent;
  readonly #origin: number;
  readonly #warned = new Set<string>();

  constructor(journal: readonly Entry[], budget: Budget, warn: (message: string) => void) {
    this.#budget = budget;
    this.#warn = warn;
    this.#spent = spentBy(journal);
    this.#origin = performance.now() - lastClock(journal);
  }

  get clock(): number {
    return performance.now() - this.#origin;
  }

  add({ tokens, cost }: Spent): void {
    this.#spent.tokens += tokens;
    this.#spent.cost += cost;
  }

  /** Why no further step may start, if that is so. It warns once of each limit that is near. */
  check(): string | undefined {
    const used = { maxDurationMs: Math.round(this.clock), maxTokens: this.#spent.tokens, maxCost: this.#spent.cost };
    const warnAt = (this.#budget.warnAtPercent ?? DEFAULT_WARN_PERCENT) / 100;
    for (const field of ["maxDurationMs", "maxTokens", "maxCost"] as const) {
      const limit = this.#budget[field];
      if (!limit) continue;
      const standing = `${Number(used[field].toFixed(4))} of ${limit}`;
      if (used[field] >= limit) {
        return `The budget is used up: ${field} is at ${standing}. Resume with a higher ${field}.`;
      }
      if (warnAt > 0 && used[field] >= limit * warnAt && !this.#warned.has(field)) {
        this.#warned.add(field);
        this.#warn(`The budget is running out: ${field} is at ${standing}.`);
      }
    }
    return undefined;
  }
}

export function lastClock(journal: readonly Entry[]): number {
  return journal.reduce((latest, { ending }) => Math.max(latest, ending?.clock ?? 0), 0);
}
