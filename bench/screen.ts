import { peakMb, until, type Workspace } from "../test/support/workspace.ts";

/** The agent in a 160x50 pseudo-terminal. */
export class Screen {
  readonly #startedAt = performance.now();
  readonly #model: Workspace["model"];
  readonly #child: Bun.Subprocess;
  #output = "";
  #onOutput = () => {};

  constructor(w: Workspace, args: string[]) {
    this.#model = w.model;
    const data = (terminal: Bun.Terminal, bytes: Uint8Array) => {
      const text = Buffer.from(bytes).toString("latin1");
      if (text.includes("\x1b[c")) terminal.write("\x1b[?62;22c"); // every real terminal answers this query
      this.#output += text;
      this.#onOutput();
    };
    this.#child = Bun.spawn([...w.agent, ...args], {
      cwd: w.project,
      env: w.env,
      terminal: { cols: 160, rows: 50, data },
    });
    w.onDispose(() => this.#child.kill("SIGKILL"));
  }

  /** Types `keys` and resolves with the milliseconds until `text` is drawn. */
  async typeUntil(keys: string, text: string): Promise<number> {
    const { promise, resolve, reject } = Promise.withResolvers<void>();
    const timer = setTimeout(() => reject(new Error(`never drew ${text}`)), 120_000);
    const start = performance.now();
    this.#output = "";
    this.#onOutput = () => {
      if (this.#output.includes(text)) resolve();
      else this.#output = this.#output.slice(-text.length);
    };
    this.#child.terminal?.write(keys);
    await promise.finally(() => clearTimeout(timer));
    return performance.now() - start;
  }

  /** Types a prompt as soon as the editor shows, and resolves with the milliseconds from launch until the model has it. */
  async firstPrompt(): Promise<number> {
    await this.typeUntil("", "scripted-1");
    await this.typeUntil("qqq", "qqq");
    const request = await until(
      "the first request",
      () => {
        this.#child.terminal?.write("\r"); // repeated, since an agent may refuse Enter while it is still starting
        return this.#model.requests[0];
      },
      120_000,
    );
    return request.receivedAt - this.#startedAt;
  }

  async stop(): Promise<{ cpuMs: number; peakMb: number }> {
    this.#child.kill("SIGKILL");
    await this.#child.exited;
    return { cpuMs: Number(this.#child.resourceUsage()?.cpuTime.total) / 1000, peakMb: peakMb(this.#child) };
  }
}
