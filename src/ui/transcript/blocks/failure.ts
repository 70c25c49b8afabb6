import { plural } from "../../../platform/plural.ts";
import { sanitize } from "../../../render/sanitize.ts";
import { type Block, type BlockContext, estimateRows, type Row } from "../block.ts";
import { noticeRows } from "./notice.ts";

/** A request that failed. It is an error only while it is the last word: what was tried again is told quietly, and once. */
export class FailureBlock implements Block {
  readonly #context: BlockContext;
  readonly #message: string;
  #attempts = 1;
  /** `repeated` leaves it to the next block to tell. */
  #outcome: "none" | "retried" | "repeated" = "none";

  constructor(context: BlockContext, message: string) {
    this.#context = context;
    this.#message = sanitize(message).trimEnd();
  }

  get estimatedRows(): number {
    return estimateRows(this.#message);
  }

  /** The request was sent again; `next` is how that failed, if it did. */
  retried(next: FailureBlock | undefined): void {
    const alike = next !== undefined && next.#message === this.#message;
    if (alike) next.#attempts = this.#attempts + 1;
    this.#outcome = alike ? "repeated" : "retried";
    this.#context.changed(this);
  }

  searchText(): string {
    return this.#message;
  }

  layOut(width: number): readonly Row[] {
    const { theme } = this.#context;
    switch (this.#outcome) {
      case "none": {
        const count = this.#attempts > 1 ? theme.fg("dim", ` · ${plural(this.#attempts, "attempt")}`) : "";
        return noticeRows(theme, "error", this.#message + count, width);
      }
      case "retried":
        return noticeRows(theme, "info", `Retried after ${plural(this.#attempts, "failure")}: ${this.#message}`, width);
      case "repeated":
        return [];
    }
  }
}
