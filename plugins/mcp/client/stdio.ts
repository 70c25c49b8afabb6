// The official stdio transport signals only the process that it started, which is often just `npx`.

import { existsSync } from "node:fs";
import { deserializeMessage, type JSONRPCMessage, type Transport } from "@modelcontextprotocol/client";
import {
  type Environment,
  errorCode,
  killProcessTree,
  OWN_PROCESS_GROUP,
  settleWithin,
  trackProcessTree,
  tryOr,
} from "atomic-agent/internal";
import { messageOf, UserError } from "atomic-agent/plugin";
import { adviceOnVariables } from "./environment.ts";
import { normalizeMessage } from "./normalize.ts";
import { bounded, paced } from "./paced.ts";

const LOG_TAIL_CHARS = 2_000;
/** More than is shown, so that a secret in what is shown is whole when it is masked. */
const KEPT_LOG_CHARS = LOG_TAIL_CHARS + 16_384;
const MAX_NOISE_LINES = 10_000;
const SAVE_MS = 250;
const GRACE_MS = 500;

export interface StdioCommand {
  command: string[];
  env: Environment;
  cwd: string;
  maskSecrets(text: string): string;
}

type Child = Bun.Subprocess<"pipe", "pipe", "pipe">;

export class StdioTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  #child: Child | undefined;
  #ended: Promise<void> = Promise.resolve();
  #fault: string | undefined;
  #log = "";
  #hasSpoken = false;
  /** The lines that it has printed since its last message. */
  #noise = 0;

  constructor(private readonly launch: StdioCommand) {}

  /** Why the server ended, with the last of what it logged; undefined while it runs. */
  get fault(): string | undefined {
    if (!this.#fault) return undefined;
    const log = this.launch.maskSecrets(this.#log).slice(-LOG_TAIL_CHARS).trim();
    const lines = [`${this.#fault}. Its last output:`, log, adviceOnVariables(log, this.launch.env)];
    return log ? lines.filter(Boolean).join("\n") : this.#fault;
  }

  async start(): Promise<void> {
    this.#child = spawn(this.launch);
    this.#ended = this.#supervise(this.#child);
  }

  async send(message: JSONRPCMessage): Promise<void> {
    try {
      await this.#child?.stdin.write(`${JSON.stringify(message)}\n`);
      await this.#child?.stdin.flush();
    } catch (error) {
      // A broken pipe says less than the exit that is about to be seen.
      await settleWithin([this.#ended], GRACE_MS);
      throw error;
    }
  }

  async close(): Promise<void> {
    const child = this.#child;
    if (child && child.exitCode === null && child.signalCode === null) {
      Promise.try(() => child.stdin.end()).catch(() => {});
      // The end of its input is a server's cue to save its state.
      if (this.#hasSpoken) await settleWithin([child.exited], SAVE_MS);
      killProcessTree(child.pid, "SIGTERM");
      await settleWithin([child.exited], GRACE_MS);
      killProcessTree(child.pid);
    }
    await this.#ended;
  }

  async #supervise(child: Child): Promise<void> {
    const untrack = trackProcessTree(child.pid);
    const reading = [this.#readMessages(child), this.#readLog(child)].map((reader) =>
      reader.catch((error) => {
        this.#fault ??= messageOf(error);
        killProcessTree(child.pid);
      }),
    );
    const code = await child.exited;
    killProcessTree(child.pid);
    untrack();
    await settleWithin(reading, GRACE_MS);
    this.#fault ??= child.signalCode ? `it was ended by ${child.signalCode}` : `it exited with code ${code}`;
    this.onclose?.();
  }

  async #readMessages({ stdout }: Child): Promise<void> {
    const decoder = new TextDecoder();
    let partial = "";
    for await (const chunk of paced(bounded(stdout, /\n/))) {
      const lines = decoder.decode(chunk, { stream: true }).split("\n");
      lines[0] = partial + lines[0];
      partial = lines.pop() ?? "";
      for (const line of lines) this.#take(line);
    }
  }

  #take(line: string): void {
    const message = parseMessage(line);
    if (message) {
      this.#noise = 0;
      this.#hasSpoken = true;
      this.onmessage?.(message);
      return;
    }
    // Many servers print a banner or a log line on stdout, against the protocol.
    if (++this.#noise > MAX_NOISE_LINES) throw new UserError("it printed too much text that is not MCP");
    this.#remember(`${line}\n`);
  }

  async #readLog({ stderr }: Child): Promise<void> {
    const decoder = new TextDecoder();
    for await (const chunk of paced(stderr)) this.#remember(decoder.decode(chunk, { stream: true }));
  }

  #remember(text: string): void {
    this.#log = (this.#log + text).slice(-KEPT_LOG_CHARS);
  }
}

function parseMessage(line: string): JSONRPCMessage | undefined {
  return tryOr(() => (line.trimStart().startsWith("{") ? deserializeMessage(normalizeMessage(line)) : undefined));
}

function spawn({ command, env, cwd }: StdioCommand): Child {
  if (!existsSync(cwd)) throw new UserError(`its cwd, ${cwd}, does not exist`);
  try {
    return Bun.spawn(command, {
      ...OWN_PROCESS_GROUP,
      cwd,
      env,
      stdio: ["pipe", "pipe", "pipe"],
    });
  } catch (error) {
    if (errorCode(error) !== "ENOENT") throw error;
    const remedy = command[0]?.includes(" ") ? 'Put its arguments in "args"' : "Install it, or give its full path";
    throw new UserError(`the command "${command[0]}" was not found. ${remedy}`);
  }
}
