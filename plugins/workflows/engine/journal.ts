// A run's journal is its OpenWorkflow step attempts. An entry opens, and later ends; some wait for a signal.

import type { Backend, StepAttempt } from "openworkflow/internal";
import * as z from "zod";
import { decode, Ending, Opening } from "./records.ts";

const PAGE_SIZE = 500;
const Delivery = z.object({ value: z.unknown().optional() });
export type Delivery = z.infer<typeof Delivery>;

export interface Entry<Head extends Opening = Opening> {
  readonly id: string;
  readonly opening: Head;
  readonly openedAt: Date;
  /** The name of the signal that it waits for. */
  readonly signal?: string;
  /** The signal's value, from when it is sent until the run's owner ends the entry with it. */
  delivery?: Delivery;
  ending?: Ending;
  endedAt?: Date;
}

export type EntryOf<Kind extends Opening["kind"]> = Entry<Extract<Opening, { kind: Kind }>>;

export function entriesOf<Kind extends Opening["kind"]>(journal: readonly Entry[], ...kinds: Kind[]): EntryOf<Kind>[] {
  return journal.filter((entry): entry is EntryOf<Kind> => kinds.some((kind) => kind === entry.opening.kind));
}

/** Whether nobody has ended it or sent it a signal yet. */
export function isOpen(entry: Entry): boolean {
  return !entry.ending && !entry.delivery;
}

export async function readJournal(backend: Backend, workflowRunId: string): Promise<Entry[]> {
  const attempts: StepAttempt[] = [];
  let after: string | undefined;
  do {
    const { data, pagination } = await backend.listStepAttempts({ workflowRunId, limit: PAGE_SIZE, after });
    attempts.push(...data);
    after = pagination.next ?? undefined;
  } while (after);

  // The backend's order is by the millisecond, which several entries may share.
  const journal = attempts.sort((a, b) => Number(a.stepName) - Number(b.stepName)).map(toEntry);
  for (const entry of journal) {
    if (entry.signal && !entry.ending) entry.delivery = await readDelivery(backend, entry);
  }
  return journal;
}

export async function readDelivery(backend: Backend, entry: Entry): Promise<Delivery | undefined> {
  const stored = await backend.getSignalDelivery({ stepAttemptId: entry.id });
  return stored === undefined ? undefined : decode(Delivery, stored);
}

function toEntry({ id, config, context, output, createdAt, finishedAt }: StepAttempt): Entry {
  return {
    id,
    opening: decode(Opening, config),
    openedAt: createdAt,
    signal: context?.kind === "signal-wait" ? context.signal : undefined,
    ending: output === null ? undefined : decode(Ending, output),
    endedAt: finishedAt ?? undefined,
  };
}
