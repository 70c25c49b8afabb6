import type { NoticeType } from "../../runtime/extensions/api/ui.ts";

const LEVELS = { log: "info", info: "info", debug: "info", warn: "warning", error: "error" } as const;
const EARLY_LINE_LIMIT = 100;

type Show = (level: NoticeType, text: string) => void;

/** What extensions print with `console` would tear the screen, so it is shown in the transcript. */
export class ConsoleCapture {
  readonly #original = { ...console };
  readonly #early: Parameters<Show>[] = [];
  #show: Show | undefined;

  constructor() {
    for (const [method, level] of Object.entries(LEVELS)) {
      Object.assign(console, { [method]: (...values: unknown[]) => this.#print(level, values) });
    }
  }

  /** Starts with what was printed before there was a transcript. */
  showWith(show: Show): void {
    this.#show = show;
    for (const line of this.#early.splice(0)) show(...line);
  }

  restore(): void {
    Object.assign(console, this.#original);
  }

  #print(level: NoticeType, values: unknown[]): void {
    const text = values.map((value) => (typeof value === "string" ? value : Bun.inspect(value))).join(" ");
    if (this.#show) this.#show(level, text);
    else if (this.#early.length < EARLY_LINE_LIMIT) this.#early.push([level, text]);
  }
}
