import { condenseOutput, formatDuration, unfinishedLength } from "atomic-agent/internal";
import { Emitter, type StartedCommand } from "atomic-agent/plugin";

/** Between this and twice as much of a job's latest output is kept. */
const LOG_CHARS = 1024 ** 2;
/** Output that stops in such a word may have stopped in the middle of a secret. */
const GENERATED_WORD = /^(?=.*\d)(?=.*[A-Za-z]).{8}/;

type JobState = { status: "running" } | { status: "stopped" } | { status: "exited"; code: number | null };

interface JobProcess {
  stop(): void;
  /** Absent if its input is closed. */
  write: StartedCommand["write"];
}

/** One command, its bounded log, and how much of that the model has read. */
export class Job {
  readonly id: string;
  readonly command: string;
  /** Gives each new piece of output, and an empty one at the end. */
  readonly changes = new Emitter<string>();
  state: JobState = { status: "running" };
  /** How many calls are waiting for it, and will report its end themselves. */
  waiters = 0;
  readonly #process: JobProcess;
  readonly #mask: (text: string) => string;
  readonly #decoder = new TextDecoder();
  readonly #startedAt = Date.now();
  #endedAt: number | undefined;
  #log = "";
  #unreadFrom = 0;
  #hasNews = false;
  #wasRead = false;
  #hasLostNews = false;

  constructor(id: string, command: string, process: JobProcess, mask: (text: string) => string) {
    this.id = id;
    this.command = command;
    this.#process = process;
    this.#mask = mask;
  }

  get isRunning(): boolean {
    return this.state.status === "running";
  }

  get duration(): string {
    return formatDuration((this.#endedAt ?? Date.now()) - this.#startedAt);
  }

  get status(): string {
    return this.state.status === "exited" ? `exited with code ${this.state.code ?? "unknown"}` : this.state.status;
  }

  get log(): string {
    return this.#log;
  }

  get unread(): string {
    return this.#hasNews ? this.#log.slice(this.#unreadFrom) : "";
  }

  /** What a `wait` looks in. A line that is waited for may have come before the command became a job. */
  get unmatched(): string {
    return this.#wasRead ? this.unread : this.#log;
  }

  /** Takes in output that the `bash` call has shown. */
  inherit(chunks: readonly Uint8Array[]): void {
    this.#log = this.#decoder.decode(Buffer.concat(chunks), { stream: true });
    this.#unreadFrom = this.#log.length - unfinishedLength(this.#log);
  }

  append(data: Uint8Array): void {
    const text = this.#decoder.decode(data, { stream: true });
    this.#log += text;
    this.#hasNews = true;
    if (this.#log.length > 2 * LOG_CHARS) this.#forgetOldest();
    this.changes.emit(text);
  }

  /** The output since the last call, as the model is shown it. */
  read(): Promise<string> {
    const text = this.peek();
    // What may be the start of a secret is read again with its end, so that the two are masked as one.
    this.#unreadFrom = this.#log.length - unfinishedLength(this.#log.slice(this.#unreadFrom));
    this.#wasRead = true;
    this.#hasNews = this.#heldChars > 0;
    this.#hasLostNews = false;
    return text;
  }

  /** The same, but it stays unread. */
  async peek(): Promise<string> {
    const lost = this.#hasLostNews ? "[Earlier output is no longer kept.]\n" : "";
    const text = this.unread.slice(0, -this.#heldChars || undefined);
    return lost + (await condenseOutput(this.command, text, this.#mask));
  }

  get #heldChars(): number {
    const last =
      this.#log
        .slice(-200)
        .split(/[^\w+/-]/)
        .at(-1) ?? "";
    return this.isRunning && GENERATED_WORD.test(last) ? last.length : 0;
  }

  /** False if its input is closed. */
  write(text: string): boolean {
    this.#process.write?.(text);
    return this.#process.write !== undefined;
  }

  stop(): void {
    this.end({ status: "stopped" });
    this.#process.stop();
  }

  end(state: JobState): void {
    if (!this.isRunning) return;
    this.state = state;
    this.#endedAt = Date.now();
    this.changes.emit("");
  }

  /** Masks before it cuts, or the cut could leave half of a secret. */
  #forgetOldest(): void {
    const unreadChars = this.#log.length - this.#unreadFrom;
    const settled = this.#log.length - unfinishedLength(this.#log);
    this.#log = (this.#mask(this.#log.slice(0, settled)) + this.#log.slice(settled)).slice(-LOG_CHARS);
    this.#hasLostNews ||= unreadChars > this.#log.length;
    this.#unreadFrom = Math.max(0, this.#log.length - unreadChars);
  }
}
