// Finds a session's file from its header alone.

import { type Diagnostic, UserError } from "../../../platform/errors.ts";
import type { SessionHeader } from "../entries.ts";
import { readHeader } from "../file/read.ts";
import { belongsTo, type SessionLocation, type SessionScope, type StoredFile, storedFiles } from "./locations.ts";

export interface FoundSession extends StoredFile {
  header: SessionHeader;
}

const MATCHES_NAMED = 5;
const PASSED_OVER =
  "This newer file has no readable header, so it was skipped. To open what is left of it, pass its path to --session.";

/** Those whose id fits, newest first. */
function sessionsIn(place: SessionLocation, scope: SessionScope, fits: (id: string) => boolean): FoundSession[] {
  return storedFiles(place, scope).flatMap((file) => {
    const header = readHeader(file.path);
    return header && fits(header.id) && (scope === "all" || belongsTo(header, place)) ? { ...file, header } : [];
  });
}

/** The newest of the user's sessions in this project, and a warning for each newer file that has lost its header. */
export function findRecent(place: SessionLocation): { recent: StoredFile | undefined; diagnostics: Diagnostic[] } {
  const diagnostics: Diagnostic[] = [];
  for (const file of storedFiles(place, "project")) {
    const header = readHeader(file.path);
    if (header && header.internal !== true && belongsTo(header, place)) return { recent: file, diagnostics };
    if (!header && file.bytes > 0) diagnostics.push({ type: "warning", path: file.path, message: PASSED_OVER });
  }
  return { recent: undefined, diagnostics };
}

/** Every file with exactly this id, newest first: there are two once a session of pi's has been continued here. */
export function findById(place: SessionLocation, scope: SessionScope, id: string): FoundSession[] {
  return sessionsIn(place, scope, (other) => other === id);
}

/** An exact id wins over a prefix, and this project over the others. */
export function findByPrefix(place: SessionLocation, prefix: string): FoundSession {
  const fits = (id: string): boolean => prefix !== "" && id.toLowerCase().startsWith(prefix.toLowerCase());
  const isExact = ({ header }: FoundSession): boolean => header.id === prefix;
  const here = sessionsIn(place, "project", fits);
  const anywhere = here.some(isExact) ? here : sessionsIn(place, "all", fits);
  const exact = anywhere.find(isExact);
  if (exact) return exact;

  const matches = here.length > 0 ? here : anywhere;
  const ids = [...new Set(matches.map(({ header }) => header.id))];
  const [match] = matches;
  if (!match)
    throw new UserError(`No session has the id "${prefix}". Choose one with atomic -r, or give the path of its file.`);
  if (ids.length === 1) return match;
  const named = ids.slice(0, MATCHES_NAMED).join(", ") + (ids.length > MATCHES_NAMED ? ", ..." : "");
  throw new UserError(
    `${ids.length} sessions have an id that starts with "${prefix}": ${named}. Give a longer prefix.`,
  );
}
