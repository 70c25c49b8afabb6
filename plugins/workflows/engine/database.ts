// The adapter for OpenWorkflow; nothing outside this folder knows of it.
//
// Its backends give us the queue, the leases, a step log that only the lease's owner can write, and signals. Its
// Worker is not used: that parks a run by throwing through the user's code, fixes the lease at 30 seconds and a run
// at 1,000 steps, logs to the console, and loses a step that ends while the database is unreachable.

import type { Backend, WorkflowRun } from "openworkflow/internal";
import type { DatabaseConnection } from "./connect.ts";
import { type Entry, readJournal } from "./journal.ts";
import { Lease, type LeaseTerms, LONG_AGO, NEVER } from "./lease.ts";
import { isKnownDead, newOwner } from "./owner.ts";
import { decode, encode, Launch, Result } from "./records.ts";
import { isOutage, RetryingBackend } from "./retrying-backend.ts";

const PAGE_SIZE = 100;
const OUTAGE_TIMEOUT_MS = 60_000;

type RunState =
  | { kind: "due" }
  | { kind: "owned"; owner: string; lost: boolean }
  | { kind: "parked" }
  | { kind: "ended"; result: Result };

export interface RunRow {
  id: string;
  createdAt: Date;
  launch: Launch;
  state: RunState;
}

export interface Claim {
  row: RunRow;
  lease: Lease;
}

export class Database {
  readonly #retrying: RetryingBackend;
  readonly close: () => Promise<void>;

  constructor({ backend, close }: DatabaseConnection) {
    this.#retrying = new RetryingBackend(backend);
    this.close = close;
  }

  async create(launch: Launch): Promise<RunRow> {
    const run = {
      workflowName: launch.name,
      version: null,
      // So that a request which is repeated after a lost reply makes no second run.
      idempotencyKey: crypto.randomUUID(),
      config: {},
      context: null,
      input: encode(launch),
      parentStepAttemptNamespaceId: null,
      parentStepAttemptId: null,
      availableAt: null,
      deadlineAt: null,
    };
    return toRow(await this.#write((backend) => backend.createWorkflowRun(run)));
  }

  async get(workflowRunId: string): Promise<RunRow | undefined> {
    const run = await this.#read((backend) => backend.getWorkflowRun({ workflowRunId }));
    return run ? toRow(run) : undefined;
  }

  /** Newest first. */
  async *list(): AsyncGenerator<RunRow> {
    let after: string | undefined;
    do {
      const { data, pagination } = await this.#read((backend) => backend.listWorkflowRuns({ limit: PAGE_SIZE, after }));
      for (const run of data) yield toRow(run);
      after = pagination.next ?? undefined;
    } while (after);
  }

  journal(runId: string): Promise<Entry[]> {
    return this.#read((backend) => readJournal(backend, runId));
  }

  /** Hands a waiting entry its value and wakes its run. False if the entry has ended, or has a value already. */
  async signal({ signal }: Entry, value: unknown): Promise<boolean> {
    if (!signal) return false;
    const message = { signal, data: encode({ value }), idempotencyKey: crypto.randomUUID() };
    const { workflowRunIds } = await this.#write((backend) => backend.sendSignal(message));
    return workflowRunIds.length > 0;
  }

  async cancel(workflowRunId: string): Promise<void> {
    await this.#write((backend) => backend.cancelWorkflowRun({ workflowRunId }));
  }

  /** Takes a run from an owner that is known to be dead, so that nobody waits for its lease. */
  async free(workflowRunId: string, workerId: string): Promise<void> {
    if (!isKnownDead(workerId)) return;
    try {
      await this.#write((backend) => backend.sleepWorkflowRun({ workflowRunId, workerId, availableAt: LONG_AGO }));
    } catch (error) {
      const state = (await this.get(workflowRunId))?.state;
      if (state?.kind === "owned" && state.owner === workerId) throw error;
    }
  }

  /** Takes the next run that is due, if there is one. */
  claim(terms: LeaseTerms): Promise<Claim | undefined> {
    return this.#claim(terms, OUTAGE_TIMEOUT_MS);
  }

  /** The same among rivals: it throws during an outage, and just after one leaves the runs to their owners. */
  async claimFairly(terms: LeaseTerms): Promise<Claim | undefined> {
    if (!this.#retrying.recovering) return this.#claim(terms, 0);
    await this.#retrying.write(0, touch);
    return undefined;
  }

  async #claim(terms: LeaseTerms, timeoutMs: number): Promise<Claim | undefined> {
    const workerId = newOwner();
    const request = { workerId, leaseDurationMs: terms.durationMs };
    const run = await this.#retrying.write(timeoutMs, (backend) => backend.claimWorkflowRun(request));
    if (!run) return undefined;
    const row = toRow(run);
    const journal = await this.journal(run.id);
    return { row, lease: new Lease(this.#retrying, { workflowRunId: run.id, workerId }, terms, journal) };
  }

  #read<T>(request: (backend: Backend) => Promise<T>): Promise<T> {
    return this.#retrying.read(OUTAGE_TIMEOUT_MS, request);
  }

  #write<T>(request: (backend: Backend) => Promise<T>): Promise<T> {
    return this.#retrying.write(OUTAGE_TIMEOUT_MS, request);
  }
}

/** A write that changes nothing. */
async function touch(backend: Backend): Promise<void> {
  await backend.extendWorkflowRunLease({ workflowRunId: "", workerId: "", leaseDurationMs: 0 }).catch((error) => {
    if (isOutage(error)) throw error;
  });
}

function toRow(run: WorkflowRun): RunRow {
  return { id: run.id, createdAt: run.createdAt, launch: decode(Launch, run.input), state: stateOf(run) };
}

function stateOf({ status, output, workerId, availableAt }: WorkflowRun): RunState {
  if (status === "canceled") return { kind: "ended", result: { status: "cancelled", reason: "It was quit." } };
  if (!availableAt) return { kind: "ended", result: decode(Result, output) };
  if (workerId) return { kind: "owned", owner: workerId, lost: isKnownDead(workerId) || availableAt < new Date() };
  return { kind: availableAt >= NEVER ? "parked" : "due" };
}
