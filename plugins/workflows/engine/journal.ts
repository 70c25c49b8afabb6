// A run's journal is its OpenWorkflow step attempts. An entry opens, and later ends; some wait for a signal.

import type { Backend, PaginatedResponse, PaginationOptions, StepAttempt } from "openworkflow/internal";
import * as z from "zod";
import { decode, Ending, Opening, type OpeningOf } from "./records.ts";

const PAGE_SIZE = 500;
const Delivery = z.object({ value: z.unknown().optional() });
type Delivery = z.infer<typeof Delivery>;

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

export type EntryOf<Kind extends Opening["kind"]> = Entry<OpeningOf<Kind>>;

export function entriesOf<Kind extends Opening["kind"]>(journal: readonly Entry[], ...kinds: Kind[]): EntryOf<Kind>[] {
  return journal.filter((entry): entry is EntryOf<Kind> => kinds.some((kind) => kind === entry.opening.kind));
}

/** Whether nobody has ended it or sent it a signal yet. */
export function isOpen(entry: Entry): boolean {
  return !entry.ending && !entry.delivery;
}

/** The entries that wait for a signal, and have not been found to have one. */
export function waitingIn(journal: readonly Entry[]): Entry[] {
  return journal.filter((entry) => entry.signal && isOpen(entry));
}

export async function readJournal(backend: Backend, workflowRunId: string): Promise<Entry[]> {
  const attempts = await Array.fromAsync(allPages((page) => backend.listStepAttempts({ workflowRunId, ...page })));
  // The backend's order is by the millisecond, which several entries may share.
  const journal = attempts.sort((a, b) => Number(a.stepName) - Number(b.stepName)).map(toEntry);
  for (const entry of waitingIn(journal)) entry.delivery = await readDelivery(backend, entry);
  return journal;
}

export async function* allPages<T>(
  read: (page: PaginationOptions) => Promise<PaginatedResponse<T>>,
): AsyncGenerator<T> {
  let after: string | undefined;
  do {
    const { data, pagination } = await read({ limit: PAGE_SIZE, after });
    yield* data;
    after = pagination.next ?? undefined;
  } while (after);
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
