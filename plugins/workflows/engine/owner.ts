// Who holds a run. The name says where the process is, so that its own machine can tell when it has died.

import { hostname } from "node:os";
import { errorCode } from "atomic-agent/internal";

export function newOwner(): string {
  return [hostname(), process.pid, crypto.randomUUID()].join("/");
}

export function describeOwner(owner: string): string {
  const [host, pid] = owner.split("/");
  return `process ${pid} on ${host}`;
}

export function isKnownDead(owner: string): boolean {
  const [host, pid] = owner.split("/");
  if (host !== hostname()) return false;
  try {
    process.kill(Number(pid), 0);
    return false;
  } catch (error) {
    return errorCode(error) === "ESRCH";
  }
}
