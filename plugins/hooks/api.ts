// `atomic-agent/hooks`: what other extensions may know of the `hooks` setting.

import { EVENTS, group } from "./config.ts";

/** Whether `entry`, an item of an event's list, is one that atomic can run. */
export function canRunHooks(event: string, entry: unknown): boolean {
  return EVENTS.some((name) => name === event) && group.safeParse(entry).success;
}
