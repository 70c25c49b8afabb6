// The official stdio transport signals only the process that it started, which is often just `npx`.

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { deserializeMessage, type JSONRPCMessage, type Transport } from "@modelcontextprotocol/client";
import {
  errorCode,
  killProcessTree,
  OWN_PROCESS_GROUP,
  settleWithin,
  trackProcessTree,
  tryOr,
} from "atomic-agent/internal";
import { messageOf, UserError } from "atomic-agent/plugin";
import type { StdioConfig } from "../config/entry.ts";
import { ValueResolver } from "../config/values.ts";
import type { ServerHost } from "../server-host.ts";
import { adviceOnVariables, serverEnvironment } from "./environment.ts";
import { wholeLines } from "./lines.ts";
import { normalizeMessage } from "./normalize.ts";

const LOG_TAIL_CHARS = 2_000;
/** More than is shown, so that a secret in what is shown is whole when it is masked. */
const KEPT_LOG_CHARS = LOG_TAIL_CHARS + 16_384;
const MAX_NOISE_LINES = 10_000;
const SAVE_MS = 250;
const GRACE_MS = 500;

type Child = Bun.Subprocess<"pipe", "pipe", "pipe">;

export class StdioTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** Why the server ended, with the last of what it logged; undefined while it runs. */
  fault: string | undefined;
  private child: Child | undefined;
  private ended = Promise.resolve();
  private log = "";
  private hasSpoken = false;
  private isClosed = false;

  constructor(
    private readonly config: StdioConfig,
    private readonly host: ServerHost,
  ) {}

  async start(): Promise<void> {
    const { config, host } = this;
    const resolver = new ValueResolver(host.cwd, host.registerSecret);
    const own = await resolver.values(config.env);
    const command = [config.command, ...config.args].map((word) => resolver.word(word, own));
    const cwd = resolve(host.cwd, resolver.word(config.cwd ?? ".", own));
    if (!existsSync(cwd)) throw new UserError(`its cwd, ${cwd}, does not exist`);
    if (this.isClosed) return;
    const env = serverEnvironment(command, own);
    try {
      this.child = Bun.spawn(command, { ...OWN_PROCESS_GROUP, cwd, env, stdio: ["pipe", "pipe", "pipe"] });
    } catch (error) {
      if (errorCode(error) !== "ENOENT") throw error;
      const remedy = command[0]?.includes(" ") ? 'Put its arguments in "args"' : "Install it, or give its full path";
      throw new UserError(`the command "${command[0]}" was not found. ${remedy}`);
    }
    this.ended = this.supervise(this.child).then((cause) => {
      const log = host.maskSecrets(this.log).slice(-LOG_TAIL_CHARS).trim();
      this.fault = log ? `${cause}. Its last output:\n${log}${adviceOnVariables(log, env)}` : cause;
      this.onclose?.();
    });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    try {
      await this.child?.stdin.write(`${JSON.stringify(message)}\n`);
      await this.child?.stdin.flush();
    } catch (error) {
      // A broken pipe says less than the exit that is about to be seen.
      await settleWithin([this.ended], GRACE_MS);
      throw error;
    }
  }

  async close(): Promise<void> {
    const { child } = this;
    this.isClosed = true;
    if (child && child.exitCode === null && child.signalCode === null) {
      Promise.try(() => child.stdin.end()).catch(() => {});
      // The end of its input is a server's cue to save its state.
      if (this.hasSpoken) await settleWithin([child.exited], SAVE_MS);
      killProcessTree(child.pid, "SIGTERM");
      await settleWithin([child.exited], GRACE_MS);
      killProcessTree(child.pid);
    }
    await this.ended;
  }

  /** Gives why it ended. */
  private async supervise(child: Child): Promise<string> {
    const untrack = trackProcessTree(child.pid);
    let cause: string | undefined;
    const reading = Promise.all([this.readMessages(child), this.readLog(child)]).catch((error) => {
      cause = messageOf(error);
      killProcessTree(child.pid);
    });
    const code = await child.exited;
    killProcessTree(child.pid);
    untrack();
    await settleWithin([reading], GRACE_MS);
    return cause ?? (child.signalCode ? `it was ended by ${child.signalCode}` : `it exited with code ${code}`);
  }

  private async readMessages({ stdout }: Child): Promise<void> {
    let noise = 0;
    for await (const text of wholeLines(stdout, /\n/)) {
      for (const line of text.replace(/\n$/, "").split("\n")) {
        const message = /^\s*\{/.test(line) && tryOr(() => deserializeMessage(normalizeMessage(line)));
        this.hasSpoken ||= Boolean(message);
        // Many servers print a banner or a log line on stdout, against the protocol.
        noise = message ? 0 : noise + 1;
        if (noise > MAX_NOISE_LINES) throw new UserError("it printed too much text that is not MCP");
        if (message) this.onmessage?.(message);
        else this.remember(`${line}\n`);
      }
    }
  }

  private async readLog({ stderr }: Child): Promise<void> {
    for await (const text of wholeLines(stderr, /[\r\n]/)) this.remember(text);
  }

  private remember(text: string): void {
    this.log = (this.log + text).slice(-KEPT_LOG_CHARS);
  }
}
