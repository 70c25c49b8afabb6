// How the results of an event's handlers add up to one outcome. Undefined always means "carry on unchanged".

import { messageOf, UserError } from "../../../platform/errors.ts";
import type { AgentMessage } from "../../session/messages.ts";
import type { EventResult, EventType, ExtensionEvent } from "../api/events.ts";
import type { CustomMessageDraft } from "../api/messages.ts";
import * as check from "../content-check.ts";
import type { BoundaryType } from "./boundary.ts";
import type { Listener } from "./listener.ts";

export type PlainType = Exclude<EventType, BoundaryType>;
export type Outcome<Type extends EventType> = Type extends keyof Merged ? Merged[Type] : EventResult<Type>;

interface Merged extends Record<"context" | "context_with_system", { messages: AgentMessage[] }> {
  before_agent_start: { messages: CustomMessageDraft[]; systemPrompt?: string };
}

interface Rule<Type extends EventType, Result = EventResult<Type> | undefined, Sum = Outcome<Type> | undefined> {
  start?(event: ExtensionEvent<Type>): Sum;
  /** What the next handler's event has in place of the original's fields. */
  carry?(soFar: NonNullable<Sum>): object;
  /** The new outcome; undefined keeps the old one. It throws for a result that cannot be used. */
  merge(result: Result, offered: ExtensionEvent<Type>, soFar: Sum): Sum;
  /** No further handler is asked. */
  isFinal?(outcome: NonNullable<Sum>): boolean;
  /** For guards: what stands for the result of one that fails. */
  refusal?(reason: string): Result;
}

const whole = (outcome: object): object => outcome;
const always = (): boolean => true;

const lastUnlessCancelled = {
  merge: <Result>(result: Result): Result => result,
  isFinal: ({ cancel }: { cancel?: boolean }): boolean => Boolean(cancel),
};

/** Handlers get a copy, which they may change in place without touching the session. */
const chainMessages: Omit<Rule<"context" | "context_with_system">, "refusal"> = {
  start: ({ messages }) => ({ messages: JSON.parse(JSON.stringify(messages)) }),
  carry: whole,
  merge: (result, { messages }) => ({ messages: result?.messages ? check.checkMessages(result.messages) : messages }),
};

const firstBlock: Rule<"tool_call" | "before_file_change"> = {
  merge: (result) =>
    result?.block ? { ...result, reason: result.reason ? messageOf(result.reason) : undefined } : undefined,
  isFinal: always,
  refusal: (reason) => ({ block: true, reason }),
};

const RULES: { [Type in PlainType]?: Rule<Type> } = {
  project_trust: {
    merge: (result) => (result?.trusted === "yes" || result?.trusted === "no" ? result : undefined),
    isFinal: always,
  },
  resources_discover: {
    merge: (result, _event, soFar) => ({
      skillPaths: check.checkPaths(soFar?.skillPaths, result?.skillPaths),
      promptPaths: check.checkPaths(soFar?.promptPaths, result?.promptPaths),
      themePaths: check.checkPaths(soFar?.themePaths, result?.themePaths),
    }),
  },
  session_before_switch: lastUnlessCancelled,
  session_before_fork: lastUnlessCancelled,
  session_before_reload: lastUnlessCancelled,
  session_before_compact: lastUnlessCancelled,
  session_before_tree: lastUnlessCancelled,
  input: {
    carry: ({ action: _action, ...input }) => input,
    merge(result, offered) {
      if (result?.action !== "transform") return result?.action === "handled" ? result : undefined;
      const images = result.images ?? offered.images;
      if (typeof result.text === "string" && Array.isArray(images ?? []))
        return { action: "transform", text: result.text, images };
      throw new UserError('A "transform" result needs its text, and its images must be a list.');
    },
    isFinal: ({ action }) => action === "handled",
  },
  before_agent_start: {
    carry: ({ messages: _messages, ...prompt }) => prompt,
    merge: (result, _event, soFar) => ({
      ...soFar,
      ...(typeof result?.systemPrompt === "string" && { systemPrompt: result.systemPrompt }),
      messages: [...(soFar?.messages ?? []), ...(result?.message ? [check.checkMessageDraft(result.message)] : [])],
    }),
  },
  context: chainMessages,
  context_with_system: chainMessages,
  before_provider_request: { carry: (payload) => ({ payload }), merge: (payload) => payload },
  message_end: {
    carry: whole,
    merge: (result, { message }) => result?.message && { message: check.checkReplacement(message, result.message) },
  },
  tool_call: firstBlock,
  before_file_change: firstBlock,
  tool_result: { carry: whole, merge: (result, _event, soFar) => result && { ...soFar, ...patchOf(result) } },
  user_bash: {
    merge: (result) => (result?.operations || result?.result ? result : undefined),
    isFinal: always,
    refusal: (output) => ({ result: { output, exitCode: 1, cancelled: false, truncated: false } }),
  },
};

function patchOf(result: Outcome<"tool_result">): Outcome<"tool_result"> {
  const { content, details, isError, structuredContent, usage } = result;
  const fields = { details, isError, structuredContent, usage: usage && check.completeUsage(usage) };
  check.checkStorable(fields);
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  // Data that described the old content would outlive a redaction of it.
  const replaced = content && { content: check.checkContent(content), structuredContent: undefined };
  return { ...replaced, ...Object.fromEntries(given) };
}

/** Runs the handlers in turn. It never rejects. */
export async function dispatch<Type extends PlainType>(
  event: ExtensionEvent<Type> & { type: Type },
  listeners: readonly Listener<Type>[],
): Promise<Outcome<Type> | undefined> {
  const rule: Rule<Type> | undefined = RULES[event.type];
  let outcome = rule?.start?.(event);
  for (const listener of listeners) {
    const offered = rule ? { ...event, ...(outcome && rule.carry?.(outcome)) } : event;
    const { bindings } = listener.extension;
    if ("systemPrompt" in offered) bindings.proposedSystemPrompt = String(offered.systemPrompt);
    const result = await (rule?.refusal ? listener.ask(offered, rule.refusal) : listener.attempt(offered));
    if ("systemPrompt" in offered) bindings.proposedSystemPrompt = undefined;
    try {
      outcome = rule?.merge(result, offered, outcome) ?? outcome;
    } catch (error) {
      listener.report(error);
    }
    if (outcome && rule?.isFinal?.(outcome)) break;
  }
  return outcome;
}
