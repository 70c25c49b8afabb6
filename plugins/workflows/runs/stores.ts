// Where runs are kept: on this machine, or in a pool. Both find a run by a prefix of its id, and list the newest first.

import { mkdirSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { PRIVATE_DIRECTORY_MODE } from "atomic-agent/internal";
import { messageOf, UserError } from "atomic-agent/plugin";
import { connectSqlite } from "../engine/connect.ts";
import type { Database, RunRow } from "../engine/database.ts";
import type { Launch } from "../engine/records.ts";
import { Run } from "./run.ts";
import { type RunView, SHORT_ID_LENGTH } from "./view.ts";

const DATABASE_FILE = "run.db";

/** One SQLite file for each run, beside its artifacts. A shared file would let a terminal take up another's work. */
export class LocalStore implements AsyncDisposable {
  private readonly opened = new Map<string, Database>();

  constructor(
    private readonly root: string,
    private readonly warn: (message: string) => void,
  ) {
    mkdirSync(root, { recursive: true, mode: PRIVATE_DIRECTORY_MODE });
  }

  async create(launch: Launch): Promise<Run> {
    // A version 7 id would sort by age, but its first characters would not tell two runs apart.
    const id = crypto.randomUUID();
    mkdirSync(join(this.root, id), { mode: PRIVATE_DIRECTORY_MODE });
    const database = await this.connect(id);
    this.opened.set(id, database);
    return new Run(database, await database.create(launch), join(this.root, id), false);
  }

  async find(reference: string): Promise<Run> {
    const id = matchId(reference, this.ids());
    const database = this.opened.get(id) ?? (await this.connect(id));
    this.opened.set(id, database);
    return this.runIn(database, id);
  }

  async list(limit: number): Promise<RunView[]> {
    const views: RunView[] = [];
    for (const id of this.ids().slice(0, limit)) {
      try {
        await using database = await this.connect(id);
        views.push(await (await this.runIn(database, id)).view());
      } catch (error) {
        this.warn(`Run ${id} is left out: ${messageOf(error)}`);
      }
    }
    return views.sort((a, b) => b.createdAt.localeCompare(a.createdAt));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const database of this.opened.values()) await database[Symbol.asyncDispose]();
    this.opened.clear();
  }

  private ids(): string[] {
    const runs = readdirSync(this.root, { withFileTypes: true }).flatMap((item) => {
      const file = item.isDirectory() && statSync(join(this.root, item.name, DATABASE_FILE), { throwIfNoEntry: false });
      return file ? [{ id: item.name, age: file.birthtimeMs || file.mtimeMs }] : [];
    });
    return runs.sort((a, b) => b.age - a.age).map(({ id }) => id);
  }

  private connect(id: string): Promise<Database> {
    return connectSqlite(join(this.root, id, DATABASE_FILE), "local");
  }

  private async runIn(database: Database, id: string): Promise<Run> {
    const directory = join(this.root, id);
    for await (const row of database.list()) return new Run(database, row, directory, false);
    throw new UserError(`${directory} holds no run. It can be deleted.`);
  }
}

/** The runs of one pool in a shared database. Their files are under `root`, as this machine sees it. */
export class PoolStore {
  constructor(
    readonly database: Database,
    private readonly root: string,
  ) {}

  runOf(row: RunRow): Run {
    return new Run(this.database, row, join(this.root, row.id), true);
  }

  async create(launch: Launch): Promise<Run> {
    return this.runOf(await this.database.create(launch));
  }

  async find(reference: string): Promise<Run> {
    const row = await this.database.get(reference);
    if (row) return this.runOf(row);
    return this.find(matchId(reference, await Array.fromAsync(this.database.list(), ({ id }) => id)));
  }

  async list(limit: number): Promise<RunView[]> {
    const views: RunView[] = [];
    for await (const row of this.database.list()) {
      if (views.push(await this.runOf(row).view()) >= limit) break;
    }
    return views;
  }
}

function matchId(reference: string, ids: readonly string[]): string {
  if (reference.length < SHORT_ID_LENGTH) {
    throw new UserError(`"${reference}" is too short for a run id. Give at least ${SHORT_ID_LENGTH} characters of it.`);
  }
  const [id, rival] = ids.filter((candidate) => candidate.startsWith(reference.toLowerCase()));
  if (!id) throw new UserError(`There is no run ${reference}. The status command lists the runs.`);
  if (rival) throw new UserError(`${reference} could be ${id} or ${rival}. Give more of the id.`);
  return id;
}
