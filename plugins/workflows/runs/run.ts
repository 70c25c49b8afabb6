import { basename } from "node:path";
import { UserError } from "atomic-agent/plugin";
import { type Database, describeOwner, type RunRow, type RunState } from "../engine/database.ts";
import { type Entry, entriesOf, isOpen } from "../engine/journal.ts";
import type { Launch, Resumption } from "../engine/records.ts";
import { describeQuestion, type GateResponse, parseAnswer } from "./answers.ts";
import { type RunView, shortId, viewOf } from "./view.ts";

/** A stored run, and what any process may do to it. */
export class Run {
  readonly id: string;
  readonly launch: Launch;

  constructor(
    readonly database: Database,
    readonly row: RunRow,
    readonly directory: string,
    /** Whether workers will take it up by themselves. */
    readonly pooled: boolean,
  ) {
    this.id = basename(directory);
    this.launch = row.launch;
  }

  async view(): Promise<RunView> {
    const { state, journal } = await this.read();
    return viewOf(this, state, journal);
  }

  /** Whether it waits for a signal, and none has come. */
  async isParked(): Promise<boolean> {
    return (await this.database.get(this.row.id))?.state.kind === "parked";
  }

  /** `stageId` says which question is meant, where several are open. True if nothing else holds the run up. */
  async answer(response: GateResponse, stageId?: string): Promise<boolean> {
    const { state, journal } = await this.read("answered");
    const open = entriesOf(journal, "gate").filter(isOpen);
    const [gate, rival] = open.filter(({ id }) => id.startsWith(stageId ?? ""));
    if (open.length === 0) throw this.refusal("is not waiting for an answer.");
    if (!gate || rival) {
      const questions = open.map(({ id, opening }) => `${shortId(id)}: ${describeQuestion(opening.question)}`);
      throw new UserError(`Say which question you mean, by its stage id:\n${questions.join("\n")}`);
    }
    if (!(await this.database.signal(gate, parseAnswer(gate.opening.question, response)))) {
      throw new UserError("Somebody else has just answered that question.");
    }
    return state.kind !== "owned" && !entriesOf(journal, "halt").some(isOpen);
  }

  /** Asks its owner to stop. The steps in hand are interrupted, and go on after a resume. */
  async pause(): Promise<void> {
    const { state, journal } = await this.read("paused");
    const { live, status } = viewOf(this, state, journal);
    const shift = entriesOf(journal, "shift").findLast(({ ending }) => !ending);
    if (!live || !shift) throw this.refusal(`is ${status}, so there is no work to pause.`);
    await this.database.signal(shift, true);
  }

  /** Makes it due again. A worker of its pool then takes it up; a local run has to be driven. */
  async release(resumption: Resumption): Promise<void> {
    const { state, journal } = await this.read("resumed");
    const halt = entriesOf(journal, "halt").find(isOpen);
    if (halt) await this.database.signal(halt, resumption);
    else if (this.pooled && (resumption.message || resumption.budget)) {
      throw this.refusal("must be stopped to take a message or a budget. Pause it first.");
    }
    if (state.kind !== "owned") return;
    if (state.lost) await this.database.free(this.row.id, state.owner);
    else if (!this.pooled) throw this.refusal(`is running in ${describeOwner(state.owner)}. Pause it first.`);
  }

  async quit(): Promise<void> {
    await this.read("quit");
    await this.database.cancel(this.row.id);
  }

  /** With an `action`, it refuses a run that has ended. */
  private async read(action?: string): Promise<{ state: RunState; journal: Entry[] }> {
    const state = (await this.database.get(this.row.id))?.state;
    if (!state) throw this.refusal("has been deleted from its database.");
    if (action && state.kind === "ended") {
      throw this.refusal(`has ended (${state.result.status}), so it cannot be ${action}.`);
    }
    return { state, journal: await this.database.journal(this.row.id) };
  }

  private refusal(why: string): UserError {
    return new UserError(`Run ${shortId(this.id)} ${why}`);
  }
}
