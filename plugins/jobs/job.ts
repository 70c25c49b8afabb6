import { condenseOutput, formatDuration, unfinishedLength } from "atomic-agent/internal";
import { Emitter, type StartedCommand } from "atomic-agent/plugin";

/** Between this and twice as much of a job's latest output is kept. */
const LOG_CHARS = 1024 ** 2;
/** Output that stops in such a word may have stopped in the middle of a secret. */
const GENERATED_WORD = /^(?=.*\d)(?=.*[A-Za-z]).{8}/;

export interface JobProcess extends Partial<StartedCommand> {
  command: string;
  /** What it printed before it became a job, which the `bash` call has shown. */
  early: Buffer[];
  kill(): void;
}

/** One command, its bounded log, and how much of that the model has read. */
export class Job {
  /** Gives each new piece of output, and an empty one at the end. */
  readonly changes = new Emitter<string>();
  state: "running" | "stopped" | "done" | "failed" = "running";
  status = "running";
  /** How many calls are waiting for it, and will report its end themselves. */
  waiters = 0;
  log: string;
  private readonly decoder = new TextDecoder();
  private readonly startedAt = Date.now();
  private endedAt: number | undefined;
  private unreadFrom: number;
  private hasNews = false;
  private wasRead = false;
  private hasLostNews = false;

  constructor(
    readonly id: string,
    readonly process: JobProcess,
    private readonly mask: (text: string) => string,
  ) {
    this.log = this.decoder.decode(Buffer.concat(process.early.splice(0)), { stream: true });
    this.unreadFrom = this.log.length - unfinishedLength(this.log);
  }

  get isRunning(): boolean {
    return this.state === "running";
  }

  get duration(): string {
    return formatDuration((this.endedAt ?? Date.now()) - this.startedAt);
  }

  get unread(): string {
    return this.hasNews ? this.log.slice(this.unreadFrom) : "";
  }

  /** What a `wait` looks in. A line that is waited for may have come before the command became a job. */
  get unmatched(): string {
    return this.wasRead ? this.unread : this.log;
  }

  append(data: Uint8Array): void {
    const text = this.decoder.decode(data, { stream: true });
    this.log += text;
    this.hasNews = true;
    if (this.log.length > 2 * LOG_CHARS) this.forgetOldest();
    this.changes.emit(text);
  }

  /** The output since the last call, as the model is shown it. */
  read(): Promise<string> {
    const text = this.peek();
    // What may be the start of a secret is read again with its end, so that the two are masked as one.
    this.unreadFrom = this.log.length - unfinishedLength(this.log.slice(this.unreadFrom));
    this.wasRead = true;
    this.hasNews = this.heldChars > 0;
    this.hasLostNews = false;
    return text;
  }

  /** The same, but it stays unread. */
  async peek(): Promise<string> {
    const lost = this.hasLostNews ? "[Earlier output is no longer kept.]\n" : "";
    const text = this.unread.slice(0, -this.heldChars || undefined);
    return lost + (await condenseOutput(this.process.command, text, this.mask));
  }

  stop(): void {
    this.end("stopped");
    this.process.kill();
  }

  end(state: Job["state"], status: string = state): void {
    if (!this.isRunning) return;
    Object.assign(this, { state, status, endedAt: Date.now() });
    this.changes.emit("");
  }

  private get heldChars(): number {
    const [last = ""] = /[\w+/-]*$/.exec(this.log.slice(-200)) ?? [];
    return this.isRunning && GENERATED_WORD.test(last) ? last.length : 0;
  }

  /** Masks before it cuts, or the cut could leave half of a secret. */
  private forgetOldest(): void {
    const unreadChars = this.log.length - this.unreadFrom;
    const settled = this.log.length - unfinishedLength(this.log);
    this.log = (this.mask(this.log.slice(0, settled)) + this.log.slice(settled)).slice(-LOG_CHARS);
    this.hasLostNews ||= unreadChars > this.log.length;
    this.unreadFrom = Math.max(0, this.log.length - unreadChars);
  }
}
