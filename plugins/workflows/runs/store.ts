import { UserError } from "atomic-agent/plugin";
import type { Launch } from "../engine/records.ts";
import type { Run } from "./run.ts";
import { type RunView, SHORT_ID_LENGTH } from "./view.ts";

/** Where runs are kept: on this machine, or in a pool. */
export interface RunStore extends AsyncDisposable {
  create(launch: Launch): Promise<Run>;
  /** By its id, or by a prefix of it. */
  find(reference: string): Promise<Run>;
  /** Newest first. */
  list(limit: number): Promise<RunView[]>;
}

/** The one id among `ids` that `reference` stands for. */
export function matchId(reference: string, ids: readonly string[]): string {
  if (reference.length < SHORT_ID_LENGTH) {
    throw new UserError(`"${reference}" is too short for a run id. Give at least ${SHORT_ID_LENGTH} characters of it.`);
  }
  const [id, rival] = ids.filter((candidate) => candidate.startsWith(reference.toLowerCase()));
  if (!id) throw new UserError(`There is no run ${reference}. The status command lists the runs.`);
  if (rival) throw new UserError(`${reference} could be ${id} or ${rival}. Give more of the id.`);
  return id;
}
