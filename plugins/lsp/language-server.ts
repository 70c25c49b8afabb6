// One server's life: started on use, kept in step with the disk, stopped when idle, and given up if it keeps failing.

import { basename } from "node:path";
import { Limiter } from "atomic-agent/internal";
import { messageOf, UserError } from "atomic-agent/plugin";
import type { FileChangeType } from "vscode-languageserver-protocol";
import type { Client, Launch } from "./client.ts";
import { SourceFiles } from "./project.ts";

const IDLE_MS = 10 * 60_000;
const MAX_FAILURES = 3;
const [CREATED, CHANGED, DELETED] = [1, 2, 3] as const;

export class LanguageServer {
  readonly files: SourceFiles;
  /** Each job sets the open documents, so one runs at a time. */
  private readonly jobs = new Limiter(1);
  private client: Client | undefined;
  private stamps = new Map<string, string>();
  private idle: Timer | undefined;
  private failures: string[] = [];
  private isClosed = false;

  constructor(readonly launch: Launch) {
    this.files = new SourceFiles(launch.root, Object.keys(launch.config.languages));
  }

  get isStarted(): boolean {
    return this.idle !== undefined;
  }

  use<Result>(job: (client: Client) => Promise<Result>): Promise<Result> {
    clearTimeout(this.idle);
    this.idle = setTimeout(() => this.stop(), IDLE_MS).unref();
    return this.jobs.run(async () => {
      const { name } = this.launch.config;
      if (this.failures.length >= MAX_FAILURES)
        throw new UserError(`The ${name} server keeps failing, and is off until /reload: ${this.failures[0]}`);
      try {
        const result = await job(await this.connect());
        this.failures = [];
        return result;
      } catch (error) {
        const failure = this.client?.failure;
        if (failure) this.failures.unshift(failure);
        throw error instanceof UserError ? error : new UserError(`The ${name} server: ${failure ?? messageOf(error)}`);
      }
    });
  }

  close(): void {
    this.isClosed = true;
    this.stop();
  }

  private stop(): void {
    clearTimeout(this.idle);
    this.idle = undefined;
    this.client?.end("it was stopped");
  }

  /** Servers leave the watching of files to us. A look before each job also finds what commands and editors did. */
  private async connect(): Promise<Client> {
    const { configFiles = [] } = this.launch.config;
    const [{ Client }, now] = await Promise.all([import("./client.ts"), this.files.stamps(configFiles)]);
    if (this.isClosed) throw new UserError("The session has ended.");
    const changes = changesBetween(this.stamps, now);
    this.stamps = now;
    if (this.client && !this.client.failure && !changes.some(([path]) => configFiles.includes(basename(path)))) {
      this.client.filesChanged(changes);
    } else {
      this.client?.end("it was restarted");
      this.client = new Client(this.launch);
      await this.client.initialize();
    }
    return this.client;
  }
}

function changesBetween(old: Map<string, string>, now: Map<string, string>): [string, FileChangeType][] {
  return [...new Set([...old.keys(), ...now.keys()])]
    .filter((path) => old.get(path) !== now.get(path))
    .map((path) => [path, !old.has(path) ? CREATED : now.has(path) ? CHANGED : DELETED]);
}
