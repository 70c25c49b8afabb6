// A plain `&` outlives its command and atomic too, as it would a shell. The user is told of it on the way out.

import { tryOr } from "atomic-agent/internal";
import { sanitizeLine, truncate } from "atomic-agent/plugin";

const COMMAND_COLUMNS = 60;

/** Commands by their process groups. */
const leftovers = new Map<number, string>();

export function noteLeftovers(group: number, command: string): void {
  if (!isAlive(group)) return;
  if (leftovers.size === 0) process.once("exit", report);
  leftovers.set(group, command);
}

function isAlive(group: number): boolean {
  return tryOr(() => process.platform !== "win32" && process.kill(-group, 0), false);
}

function report(): void {
  for (const [group, command] of leftovers) {
    const shown = truncate(sanitizeLine(command), COMMAND_COLUMNS);
    if (isAlive(group)) process.stderr.write(`Still running, from \`${shown}\`. To stop it: kill -- -${group}\n`);
  }
}
