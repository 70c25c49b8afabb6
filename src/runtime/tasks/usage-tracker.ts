import { addUsage } from "../../providers/cost.ts";
import { emptyUsage, type Usage } from "../../providers/messages.ts";
import { type SessionEntry, usageOf } from "../session/entries.ts";

/** Often enough for the footer to follow, and seldom enough that fifty children do not swell the parent's file. */
const REPORT_INTERVAL_MS = 5_000;

/** What a child spends, which it passes on to its parent's totals. */
export class UsageTracker {
  readonly total = emptyUsage();
  readonly #report: (usage: Usage) => void;
  #unreported = emptyUsage();
  #timer: Timer | undefined;

  constructor(report: (usage: Usage) => void) {
    this.#report = report;
  }

  count(entry: SessionEntry): void {
    const usage = usageOf(entry);
    if (!usage) return;
    addUsage(this.total, usage);
    addUsage(this.#unreported, usage);
    this.#timer ??= setTimeout(() => this.flush(), REPORT_INTERVAL_MS).unref();
  }

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#unreported.totalTokens > 0 || this.#unreported.cost.total > 0) this.#report(this.#unreported);
    this.#unreported = emptyUsage();
  }
}
