// A conversation with a running agent over RPC.

import { until, type Workspace } from "./workspace.ts";

export class Rpc {
  readonly records: Record<string, unknown>[] = [];
  readonly child: ReturnType<Workspace["spawn"]>;
  #nextId = 0;

  constructor(workspace: Workspace, args: string[] = []) {
    this.child = workspace.spawn(["--mode", "rpc", ...args]);
    void this.#read();
  }

  async #read(): Promise<void> {
    let rest = "";
    for await (const text of this.child.stdout.pipeThrough(new TextDecoderStream())) {
      const lines = (rest + text).split("\n");
      rest = lines.pop()!;
      for (const line of lines) this.records.push(JSON.parse(line));
    }
  }

  write(line: string): void {
    this.child.stdin.write(`${line}\n`);
    void this.child.stdin.flush();
  }

  send(type: string, fields: object = {}) {
    const id = `request-${this.#nextId++}`;
    this.write(JSON.stringify({ id, type, ...fields }));
    return until(`the response to ${type}`, () =>
      this.records.find((record) => record.id === id && record.type === "response"),
    );
  }

  event(type: string, from = 0) {
    return until(type, () => this.records.slice(from).find((record) => record.type === type));
  }

  /** Sends a prompt and waits until the agent has nothing left to do. */
  async prompt(message: string): Promise<void> {
    const from = this.records.length;
    const response = await this.send("prompt", { message });
    if (!response.success) throw new Error(String(response.error));
    await this.event("agent_settled", from);
  }
}
