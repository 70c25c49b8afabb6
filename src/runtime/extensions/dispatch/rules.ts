// How the results of an event's handlers add up to one outcome. Undefined always means "carry on unchanged".

import { messageOf } from "../../../platform/errors.ts";
import type { AgentMessage } from "../../session/messages.ts";
import type { EventResult, EventType, ExtensionEvent } from "../api/events.ts";
import type { CustomMessageDraft } from "../api/messages.ts";
import type { Bindings } from "../bindings.ts";
import {
  checkContent,
  checkMessageDraft,
  checkMessages,
  checkPaths,
  checkReplacement,
  checkStorable,
  completeUsage,
} from "../content-check.ts";
import type { BoundaryType } from "./boundary.ts";
import type { Listener } from "./listener.ts";

interface MergedOutcomes {
  before_agent_start: { messages: CustomMessageDraft[]; systemPrompt?: string };
  context: { messages: AgentMessage[] };
  context_with_system: { messages: AgentMessage[] };
}

export type PlainType = Exclude<EventType, BoundaryType>;
export type Outcome<Type extends EventType> = Type extends keyof MergedOutcomes
  ? MergedOutcomes[Type]
  : EventResult<Type>;

type Rule<Type extends EventType> = (
  event: ExtensionEvent<Type>,
  listeners: readonly Listener<Type>[],
  bindings: Pick<Bindings, "proposedSystemPrompt">,
) => Promise<Outcome<Type> | undefined>;

type CancellableType = Extract<EventType, `session_before_${string}`>;
type ContextType = "context" | "context_with_system";
type PathKind = (typeof PATH_KINDS)[number];

const PATH_KINDS = ["skillPaths", "promptPaths", "themePaths"] as const;

async function inform<Type extends EventType>(
  event: ExtensionEvent<Type>,
  listeners: readonly Listener<Type>[],
): Promise<undefined> {
  for (const listener of listeners) await listener.attempt(event);
}

async function lastUnlessCancelled<Type extends CancellableType>(
  event: ExtensionEvent<Type>,
  listeners: readonly Listener<Type>[],
): Promise<EventResult<Type> | undefined> {
  let last: EventResult<Type> | undefined;
  for (const listener of listeners) {
    last = (await listener.attempt(event)) ?? last;
    if (last?.cancel) break;
  }
  return last;
}

/** Handlers get a copy, which they may change in place without touching the session. */
async function chainMessages<Type extends ContextType>(
  event: ExtensionEvent<Type>,
  listeners: readonly Listener<Type>[],
): Promise<{ messages: AgentMessage[] }> {
  let messages: AgentMessage[] = JSON.parse(JSON.stringify(event.messages));
  for (const listener of listeners) {
    const offered = { ...event, messages };
    const returned = (await listener.attempt(offered))?.messages;
    messages = (returned && checked(listener, () => checkMessages(returned))) ?? offered.messages;
  }
  return { messages };
}

const firstDecision: Rule<"project_trust"> = async (event, listeners) => {
  for (const listener of listeners) {
    const result = await listener.attempt(event);
    if (result?.trusted === "yes" || result?.trusted === "no") return result;
  }
  return undefined;
};

const gatherPaths: Rule<"resources_discover"> = async (event, listeners) => {
  const gathered: Record<PathKind, string[]> = { skillPaths: [], promptPaths: [], themePaths: [] };
  for (const listener of listeners) {
    const result = await listener.attempt(event);
    for (const kind of PATH_KINDS) checked(listener, () => gathered[kind].push(...checkPaths(result?.[kind])));
  }
  return gathered;
};

const chainInput: Rule<"input"> = async (event, listeners) => {
  let current = event;
  for (const listener of listeners) {
    const result = await listener.attempt(current);
    if (result?.action === "handled") return result;
    if (result?.action !== "transform") continue;
    const { text } = result;
    const images = result.images ?? current.images;
    if (typeof text === "string" && Array.isArray(images ?? [])) current = { ...current, text, images };
    else listener.report('A "transform" result needs its text, and its images must be a list.');
  }
  return current === event ? undefined : { action: "transform", text: current.text, images: current.images };
};

const prepareRun: Rule<"before_agent_start"> = async (event, listeners, bindings) => {
  const outcome: Outcome<"before_agent_start"> = { messages: [] };
  for (const listener of listeners) {
    const result = await listener.attempt({ ...event, systemPrompt: outcome.systemPrompt ?? event.systemPrompt });
    const message = result?.message;
    if (message) checked(listener, () => outcome.messages.push(checkMessageDraft(message)));
    if (typeof result?.systemPrompt === "string") outcome.systemPrompt = result.systemPrompt;
    bindings.proposedSystemPrompt = outcome.systemPrompt;
  }
  bindings.proposedSystemPrompt = undefined;
  return outcome;
};

const chainMessage: Rule<"message_end"> = async (event, listeners) => {
  let { message } = event;
  for (const listener of listeners) {
    const replacement = (await listener.attempt({ ...event, message }))?.message;
    if (replacement) message = checked(listener, () => checkReplacement(message, replacement)) ?? message;
  }
  return message === event.message ? undefined : { message };
};

const chainPayload: Rule<"before_provider_request"> = async (event, listeners) => {
  let { payload } = event;
  for (const listener of listeners) {
    const replacement = await listener.attempt({ ...event, payload });
    if (replacement !== undefined) payload = replacement;
  }
  return payload;
};

async function firstBlock<Type extends "tool_call" | "before_file_change">(
  event: ExtensionEvent<Type>,
  listeners: readonly Listener<Type>[],
): Promise<EventResult<"tool_call"> | undefined> {
  for (const listener of listeners) {
    const result = await listener.run(event).catch((error) => ({ block: true, reason: guardFailure(listener, error) }));
    if (!result?.block) continue;
    return { ...result, reason: result.reason ? messageOf(result.reason) : undefined };
  }
  return undefined;
}

const patchResult: Rule<"tool_result"> = async (event, listeners) => {
  let patch: Outcome<"tool_result"> | undefined;
  for (const listener of listeners) {
    const result = await listener.attempt({ ...event, ...patch });
    const own = result && checked(listener, () => patchOf(result));
    if (own) patch = { ...patch, ...own };
  }
  return patch;
};

function patchOf(result: Outcome<"tool_result">): Outcome<"tool_result"> {
  const { content, details, isError, structuredContent, usage } = result;
  const fields = { details, isError, structuredContent, usage: usage && completeUsage(usage) };
  checkStorable(fields);
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  // Data that described the old content would outlive a redaction of it.
  const replaced = content && { content: checkContent(content), structuredContent: undefined };
  return { ...replaced, ...Object.fromEntries(given) };
}

const firstTaker: Rule<"user_bash"> = async (event, listeners) => {
  for (const listener of listeners) {
    const result = await listener.run(event).catch(
      (error): Outcome<"user_bash"> => ({
        result: { output: guardFailure(listener, error), exitCode: 1, cancelled: false, truncated: false },
      }),
    );
    if (result?.operations || result?.result) return result;
  }
  return undefined;
};

/** A guard that fails has not said yes, so what it guards does not run. */
function guardFailure(listener: Pick<Listener<EventType>, "extensionPath" | "report">, error: unknown): string {
  listener.report(error);
  return `Blocked, because the extension ${listener.extensionPath} failed while checking this: ${messageOf(error)}`;
}

/** What `check` gives, unless it finds a fault in a handler's result, which is then reported. */
function checked<Value>(listener: Pick<Listener<EventType>, "report">, check: () => Value): Value | undefined {
  try {
    return check();
  } catch (error) {
    listener.report(error);
    return undefined;
  }
}

const RULES: { [Type in PlainType]?: Rule<Type> } = {
  project_trust: firstDecision,
  resources_discover: gatherPaths,
  session_before_switch: lastUnlessCancelled,
  session_before_fork: lastUnlessCancelled,
  session_before_reload: lastUnlessCancelled,
  session_before_compact: lastUnlessCancelled,
  session_before_tree: lastUnlessCancelled,
  input: chainInput,
  before_agent_start: prepareRun,
  context: chainMessages,
  context_with_system: chainMessages,
  before_provider_request: chainPayload,
  message_end: chainMessage,
  // Our own plugins know the real names, and should not ask the user twice.
  tool_call: (event, listeners) =>
    firstBlock(event, event.aliasOf ? listeners.filter(({ bundled }) => !bundled) : listeners),
  before_file_change: firstBlock,
  tool_result: patchResult,
  user_bash: firstTaker,
};

export function ruleFor<Type extends PlainType>(type: Type): Rule<Type> {
  return RULES[type] ?? inform;
}
