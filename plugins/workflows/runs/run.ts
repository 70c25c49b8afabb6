import { UserError } from "atomic-agent/plugin";
import type { Database, RunRow } from "../engine/database.ts";
import { type Entry, entriesOf, isOpen } from "../engine/journal.ts";
import { describeOwner } from "../engine/owner.ts";
import type { Launch, Resumption } from "../engine/records.ts";
import { describeQuestion, type GateResponse, parseAnswer } from "./answers.ts";
import { type RunPlace, type RunView, shortId, viewOf } from "./view.ts";

/** A stored run, and what any process may do to it. */
export class Run implements RunPlace {
  readonly id: string;
  readonly directory: string;
  readonly pooled: boolean;
  readonly database: Database;
  readonly launch: Launch;
  readonly #rowId: string;

  constructor(place: RunPlace, database: Database, row: RunRow) {
    this.id = place.id;
    this.directory = place.directory;
    this.pooled = place.pooled;
    this.database = database;
    this.launch = row.launch;
    this.#rowId = row.id;
  }

  async view(): Promise<RunView> {
    const { row, journal } = await this.#read();
    return viewOf(this, row, journal);
  }

  /** Whether it waits for a signal, and none has come. */
  async isParked(): Promise<boolean> {
    return (await this.database.get(this.#rowId))?.state.kind === "parked";
  }

  /** `stageId` says which question is meant, where several are open. True if nothing else holds the run up. */
  async answer(response: GateResponse, stageId?: string): Promise<boolean> {
    const { row, journal } = await this.#readUnended("answered");
    const open = entriesOf(journal, "gate").filter(isOpen);
    const [gate, rival] = open.filter(({ id }) => id.startsWith(stageId ?? ""));
    if (open.length === 0) throw new UserError(`Run ${shortId(this.id)} is not waiting for an answer.`);
    if (!gate || rival) {
      const questions = open.map(({ id, opening }) => `${shortId(id)}: ${describeQuestion(opening.question)}`);
      throw new UserError(`Say which question you mean, by its stage id:\n${questions.join("\n")}`);
    }
    if (!(await this.database.signal(gate, parseAnswer(gate.opening.question, response)))) {
      throw new UserError("Somebody else has just answered that question.");
    }
    return row.state.kind !== "owned" && !entriesOf(journal, "halt").some(isOpen);
  }

  /** Asks its owner to stop. The steps in hand are interrupted, and go on after a resume. */
  async pause(): Promise<void> {
    const { row, journal } = await this.#readUnended("paused");
    const { live, status } = viewOf(this, row, journal);
    const shift = entriesOf(journal, "shift").findLast(({ ending }) => !ending);
    if (!live || !shift) throw new UserError(`Run ${shortId(this.id)} is ${status}, so there is no work to pause.`);
    await this.database.signal(shift, true);
  }

  /** Makes it due again. A worker of its pool then takes it up; a local run has to be driven. */
  async release(resumption: Resumption): Promise<void> {
    const { row, journal } = await this.#readUnended("resumed");
    const { state } = row;
    const halt = entriesOf(journal, "halt").find(isOpen);
    if (halt) await this.database.signal(halt, resumption);
    else if (this.pooled && (resumption.message || resumption.budget)) {
      throw new UserError(`Run ${shortId(this.id)} must be stopped to take a message or a budget. Pause it first.`);
    }
    if (state.kind !== "owned") return;
    if (state.lost) await this.database.free(row.id, state.owner);
    else if (!this.pooled) {
      throw new UserError(`Run ${shortId(this.id)} is running in ${describeOwner(state.owner)}. Pause it first.`);
    }
  }

  async quit(): Promise<void> {
    await this.#readUnended("quit");
    await this.database.cancel(this.#rowId);
  }

  async #read(): Promise<{ row: RunRow; journal: Entry[] }> {
    const row = await this.database.get(this.#rowId);
    if (!row) throw new UserError(`Run ${shortId(this.id)} has been deleted from its database.`);
    return { row, journal: await this.database.journal(row.id) };
  }

  async #readUnended(action: string): Promise<{ row: RunRow; journal: Entry[] }> {
    const stored = await this.#read();
    const { state } = stored.row;
    if (state.kind !== "ended") return stored;
    throw new UserError(`Run ${shortId(this.id)} has ended (${state.result.status}), so it cannot be ${action}.`);
  }
}
