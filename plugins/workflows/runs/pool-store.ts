import { join } from "node:path";
import { connect } from "../engine/connect.ts";
import { Database, type RunRow } from "../engine/database.ts";
import type { Launch } from "../engine/records.ts";
import { Run } from "./run.ts";
import { matchId, type RunStore } from "./store.ts";
import type { RunView } from "./view.ts";

export interface PoolAddress {
  url: string;
  pool: string;
}

/** The runs of one pool in a shared database. Their files are under `root`, as this machine sees it. */
export class PoolStore implements RunStore {
  readonly database: Database;
  readonly #root: string;

  private constructor(database: Database, root: string) {
    this.database = database;
    this.#root = root;
  }

  static async open({ url, pool }: PoolAddress, root: string): Promise<PoolStore> {
    return new PoolStore(new Database(await connect(url, pool)), root);
  }

  runOf(row: RunRow): Run {
    return new Run({ id: row.id, directory: join(this.#root, row.id), pooled: true }, this.database, row);
  }

  async create(launch: Launch): Promise<Run> {
    return this.runOf(await this.database.create(launch));
  }

  async find(reference: string): Promise<Run> {
    const row = await this.database.get(reference);
    if (row) return this.runOf(row);
    const ids = await Array.fromAsync(this.database.list(), ({ id }) => id);
    return this.find(matchId(reference, ids));
  }

  async list(limit: number): Promise<RunView[]> {
    const views: RunView[] = [];
    for await (const row of this.database.list()) {
      if (views.push(await this.runOf(row).view()) >= limit) break;
    }
    return views;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.database.close();
  }
}
