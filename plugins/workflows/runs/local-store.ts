import { mkdirSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { PRIVATE_DIRECTORY_MODE } from "atomic-agent/internal";
import { messageOf, UserError } from "atomic-agent/plugin";
import { connectSqlite } from "../engine/connect.ts";
import { Database } from "../engine/database.ts";
import type { Launch } from "../engine/records.ts";
import { Run } from "./run.ts";
import { matchId, type RunStore } from "./store.ts";
import type { RunView } from "./view.ts";

const DATABASE_FILE = "run.db";
const NAMESPACE = "local";

/** One SQLite file for each run, beside its artifacts. A shared file would let a terminal take up another's work. */
export class LocalStore implements RunStore {
  readonly #root: string;
  readonly #warn: (message: string) => void;
  readonly #opened = new Map<string, Database>();

  constructor(root: string, warn: (message: string) => void) {
    this.#root = root;
    this.#warn = warn;
    mkdirSync(root, { recursive: true, mode: PRIVATE_DIRECTORY_MODE });
  }

  async create(launch: Launch): Promise<Run> {
    // A version 7 id would sort by age, but its first characters would not tell two runs apart.
    const id = crypto.randomUUID();
    mkdirSync(join(this.#root, id), { mode: PRIVATE_DIRECTORY_MODE });
    const database = await this.#connect(id);
    this.#opened.set(id, database);
    return new Run({ id, directory: join(this.#root, id), pooled: false }, database, await database.create(launch));
  }

  async find(reference: string): Promise<Run> {
    const id = matchId(reference, this.#ids());
    const database = this.#opened.get(id) ?? (await this.#connect(id));
    this.#opened.set(id, database);
    return this.#runIn(database, id);
  }

  async list(limit: number): Promise<RunView[]> {
    const views: RunView[] = [];
    for (const id of this.#ids().slice(0, limit)) {
      let database: Database | undefined;
      try {
        database = await this.#connect(id);
        views.push(await (await this.#runIn(database, id)).view());
      } catch (error) {
        this.#warn(`Run ${id} is left out: ${messageOf(error)}`);
      } finally {
        await database?.close();
      }
    }
    return views.sort((a, b) => b.createdAt.localeCompare(a.createdAt));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const database of this.#opened.values()) await database.close();
    this.#opened.clear();
  }

  /** Newest first. */
  #ids(): string[] {
    const runs = readdirSync(this.#root, { withFileTypes: true }).flatMap((item) => {
      const file =
        item.isDirectory() && statSync(join(this.#root, item.name, DATABASE_FILE), { throwIfNoEntry: false });
      return file ? [{ id: item.name, age: file.birthtimeMs || file.mtimeMs }] : [];
    });
    return runs.sort((a, b) => b.age - a.age).map(({ id }) => id);
  }

  async #connect(id: string): Promise<Database> {
    return new Database(await connectSqlite(join(this.#root, id, DATABASE_FILE), NAMESPACE));
  }

  async #runIn(database: Database, id: string): Promise<Run> {
    const directory = join(this.#root, id);
    for await (const row of database.list()) return new Run({ id, directory, pooled: false }, database, row);
    throw new UserError(`${directory} holds no run. It can be deleted.`);
  }
}
