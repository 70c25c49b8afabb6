// The `hooks` setting, in Claude Code's format.

import { tryOr } from "atomic-agent/internal";
import * as z from "zod";

export const EVENTS = [
  "PreToolUse",
  "PostToolUse",
  "PostToolUseFailure",
  "UserPromptSubmit",
  "SessionStart",
  "SessionEnd",
  "Stop",
  "SubagentStop",
] as const;
export type HookEvent = (typeof EVENTS)[number];

const hook = z.object({
  type: z.literal("command", { error: 'only hooks of the type "command" can be run' }),
  command: z.string().min(1),
  /** With these, `command` is a program and no shell is used. */
  args: z.array(z.string()).optional(),
  if: z.string().optional(),
  timeout: z.number().positive().max(86_400).default(600),
  onFailure: z.enum(["continue", "block"]).optional(),
  async: z.boolean().optional(),
  once: z.boolean().optional(),
});
export type Hook = z.infer<typeof hook>;

export const group = z.object({
  matcher: z.string().default("").refine(isMatcher, "expected a regular expression"),
  hooks: z.array(hook),
});

/** Other events are only reported. One that looks like a guard's is an error, such as a misspelt `PreToolUse`. */
const GUARDING_EVENT = /tool.?use|prompt.?submit|^permissionrequest/i;

const byEvent = z.looseRecord(z.enum(EVENTS), z.array(group).default([])).superRefine((settings, { addIssue }) => {
  for (const name of otherEvents(settings).filter((each) => GUARDING_EVENT.test(each))) {
    addIssue({ code: "custom", path: [name], message: `the events are ${EVENTS.join(", ")}` });
  }
});
export type HookSettings = z.infer<typeof byEvent>;

export function otherEvents(settings: object): string[] {
  return Object.keys(settings).filter((name) => !EVENTS.some((event) => event === name));
}

/** Early releases of pi listed files under this key. */
export const hookSettings = z.preprocess(
  (value) => (Array.isArray(value) && value.every((item) => typeof item === "string") ? {} : value),
  byEvent,
);

/** A matcher is names with `|` or commas between them, or else a regular expression. */
export function matcherOf(matcher: string): RegExp {
  if (matcher === "" || matcher === "*") return /(?:)/;
  return /^[\w\s|,-]+$/.test(matcher)
    ? new RegExp(`^(${matcher.replace(/\s*[|,]\s*/g, "|").trim()})$`)
    : new RegExp(matcher);
}

function isMatcher(matcher: string): boolean {
  return tryOr(() => Boolean(matcherOf(matcher)), false);
}
