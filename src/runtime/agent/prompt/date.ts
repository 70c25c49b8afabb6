// The system prompt keeps the day that the session began. A later day is a message, so that earlier bytes never change.

import type { CustomMessage } from "../../session/messages.ts";
import type { ProjectedContext } from "../../session/projection.ts";
import { DATE_SECTION } from "./system-prompt.ts";

const DATE_NOTICE = "atomic.date";

function todaySentence(): string {
  const now = new Date();
  const local = new Date(now.getTime() - now.getTimezoneOffset() * 60_000);
  return `Today is ${local.toISOString().slice(0, 10)}.`;
}

export function sessionDate({ system }: ProjectedContext): string {
  return system.sections[DATE_SECTION] ?? todaySentence();
}

/** The message to put before the user's next one, if the model was last told of another day. */
export function dateNotices(context: ProjectedContext): CustomMessage[] {
  const latest = context.messages.findLast(
    (message) => message.role === "custom" && message.customType === DATE_NOTICE,
  );
  const content = todaySentence();
  if (content === (latest?.role === "custom" ? latest.content : sessionDate(context))) return [];
  return [{ role: "custom", customType: DATE_NOTICE, content, display: false, timestamp: Date.now() }];
}
