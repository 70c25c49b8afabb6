import type { NoticeType } from "../../runtime/extensions/api/ui.ts";
import type { Transcript } from "../transcript/transcript.ts";

const CONSOLE_LEVELS = { log: "info", info: "info", debug: "info", warn: "warning", error: "error" } as const;
const EARLY_LIMIT = 100;

/** Lines for the transcript, which are kept until there is one. */
export class Notices {
  readonly #early: [NoticeType, string][] = [];
  #transcript: Transcript | undefined;

  add(level: NoticeType, text: string): void {
    if (this.#transcript) this.#transcript.notice(level, text);
    else if (this.#early.length < EARLY_LIMIT) this.#early.push([level, text]);
  }

  showIn(transcript: Transcript): void {
    this.#transcript = transcript;
    for (const [level, text] of this.#early.splice(0)) transcript.notice(level, text);
  }

  /** What extensions print with `console` would tear the screen, so it becomes notices until this is disposed of. */
  captureConsole(): Disposable {
    const original = { ...console };
    const describe = (value: unknown): string => (typeof value === "string" ? value : Bun.inspect(value));
    for (const [method, level] of Object.entries(CONSOLE_LEVELS)) {
      Object.assign(console, { [method]: (...values: unknown[]) => this.add(level, values.map(describe).join(" ")) });
    }
    return { [Symbol.dispose]: () => void Object.assign(console, original) };
  }
}
