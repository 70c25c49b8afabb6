// The adapter for OpenWorkflow; nothing outside this folder knows of it.
//
// Its backends give us the queue, the leases, a step log that only the lease's owner can write, and signals. Its
// Worker is not used: that parks a run by throwing through the user's code, fixes the lease at 30 seconds and a run
// at 1,000 steps, logs to the console, and loses a step that ends while the database is unreachable.

import { hostname } from "node:os";
import { errorCode } from "atomic-agent/internal";
import type { Backend, WorkflowRun } from "openworkflow/internal";
import { allPages, type Entry, readJournal } from "./journal.ts";
import { Lease, type LeaseTerms, LONG_AGO, NEVER } from "./lease.ts";
import { decode, Launch, Result } from "./records.ts";
import { isOutage, RetryingBackend } from "./retrying-backend.ts";

const OUTAGE_TIMEOUT_MS = 60_000;

export type RunState =
  { kind: "due" | "parked" } | { kind: "owned"; owner: string; lost: boolean } | { kind: "ended"; result: Result };

export interface RunRow {
  id: string;
  createdAt: Date;
  launch: Launch;
  state: RunState;
}

export class Database implements AsyncDisposable {
  private readonly retrying: RetryingBackend;
  private readonly backend: Backend;

  constructor(
    backend: Backend,
    private readonly close: () => Promise<void>,
  ) {
    this.retrying = new RetryingBackend(backend);
    this.backend = this.retrying.within(OUTAGE_TIMEOUT_MS);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async create(launch: Launch): Promise<RunRow> {
    const run = await this.backend.createWorkflowRun({
      workflowName: launch.name,
      version: null,
      // So that a request which is repeated after a lost reply makes no second run.
      idempotencyKey: crypto.randomUUID(),
      config: {},
      context: null,
      input: JSON.stringify(launch),
      parentStepAttemptNamespaceId: null,
      parentStepAttemptId: null,
      availableAt: null,
      deadlineAt: null,
    });
    return toRow(run);
  }

  async get(workflowRunId: string): Promise<RunRow | undefined> {
    const run = await this.backend.getWorkflowRun({ workflowRunId });
    return run ? toRow(run) : undefined;
  }

  /** Newest first. */
  async *list(): AsyncGenerator<RunRow> {
    for await (const run of allPages(this.backend.listWorkflowRuns)) yield toRow(run);
  }

  journal(runId: string): Promise<Entry[]> {
    return readJournal(this.backend, runId);
  }

  /** Hands a waiting entry its value and wakes its run. False if the entry has ended, or has a value already. */
  async signal({ signal = "" }: Entry, value: unknown): Promise<boolean> {
    const message = { signal, data: JSON.stringify({ value }), idempotencyKey: crypto.randomUUID() };
    return (await this.backend.sendSignal(message)).workflowRunIds.length > 0;
  }

  async cancel(workflowRunId: string): Promise<void> {
    await this.backend.cancelWorkflowRun({ workflowRunId });
  }

  async isOwnedBy(runId: string, owner: string): Promise<boolean> {
    const state = (await this.get(runId))?.state;
    return state?.kind === "owned" && state.owner === owner;
  }

  /** Takes a run from an owner that is known to be dead, so that nobody waits for its lease. */
  async free(workflowRunId: string, workerId: string): Promise<void> {
    if (!isKnownDead(workerId)) return;
    await this.backend.sleepWorkflowRun({ workflowRunId, workerId, availableAt: LONG_AGO }).catch(async (error) => {
      if (await this.isOwnedBy(workflowRunId, workerId)) throw error;
    });
  }

  /** Takes the next run that is due, if there is one. */
  async claim(terms: LeaseTerms, backend = this.backend): Promise<{ row: RunRow; lease: Lease } | undefined> {
    // The name says where the process is, so that its own machine can tell when it has died.
    const workerId = [hostname(), process.pid, crypto.randomUUID()].join("/");
    const run = await backend.claimWorkflowRun({ workerId, leaseDurationMs: terms.durationMs });
    if (!run) return undefined;
    const row = toRow(run);
    const holder = { workflowRunId: run.id, workerId };
    return { row, lease: new Lease(this.retrying, holder, terms, await this.journal(run.id)) };
  }

  /** The same among rivals: it throws during an outage, and just after one leaves the runs to their owners. */
  async claimFairly(terms: LeaseTerms): ReturnType<Database["claim"]> {
    const backend = this.retrying.within(0);
    if (!this.retrying.recovering) return this.claim(terms, backend);
    // A write that changes nothing, to learn whether the database is back.
    await backend.extendWorkflowRunLease({ workflowRunId: "", workerId: "", leaseDurationMs: 0 }).catch((error) => {
      if (isOutage(error)) throw error;
    });
    return undefined;
  }
}

export function describeOwner(owner: string): string {
  const [host, pid] = owner.split("/");
  return `process ${pid} on ${host}`;
}

function isKnownDead(owner: string): boolean {
  const [host, pid] = owner.split("/");
  try {
    return host === hostname() && !process.kill(Number(pid), 0);
  } catch (error) {
    return errorCode(error) === "ESRCH";
  }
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
