import { emptyUsage } from "../../src/providers/messages.ts";
import { Compactor } from "../../src/runtime/compaction/compactor.ts";
import { settingsSchema } from "../../src/runtime/config/settings.ts";
import { SessionManager } from "../../src/runtime/session/session-manager.ts";
import { assistant, toolTurn } from "../sessions/support.ts";

interface Options {
  window?: number;
  settings?: object;
  /** Answers each side request with its text, or with fields of the answer and a `failure`. */
  reply?: (request: { model: string; prompt: string; options: object }) => unknown;
  hooks?: Record<string, (event) => unknown>;
}

/** A session in memory with a compactor whose models are scripted. */
export function rig({
  window = 40_000,
  settings = {},
  reply = () => "I cannot help with that.",
  hooks = {},
}: Options = {}) {
  const session = SessionManager.inMemory();
  const modelNamed = (id: string) => ({ id, provider: "p", contextWindow: window, maxTokens: 4096, reasoning: true });
  const parsed = settingsSchema.parse({ retry: { baseDelayMs: 0 }, ...settings });
  const [events, requests] = [[], []];
  const complete = async (model, context, options) => {
    const request = { model: model.id, prompt: context.messages[0].content, options };
    requests.push(request);
    const answer = await reply(request);
    const { text = "", failure, ...fields } = typeof answer === "string" ? { text: answer } : answer;
    return { message: assistant(text, { usage: { ...emptyUsage(), output: 7 }, ...fields }), failure };
  };
  const scope = {
    secrets: { known: { refresh() {} }, holdsSecret: () => false, mask: (value) => value },
    log: session,
    models: { complete, resolve: (id: string) => ({ model: modelNamed(id) }) },
    host: { has: (type) => type in hooks, emit: async (event) => hooks[event.type]?.(event) },
    settings: { values: parsed },
    selection: { model: modelNamed("main"), thinkingLevel: "max" },
    announce: (event) => events.push(event),
  };
  return { session, scope, compactor: new Compactor(scope), events, requests };
}

export const log = (name: string, lines: number) =>
  Array.from({ length: lines }, (_, line) => `${name} row ${line + 1} of the build log`).join("\n");

/** Appends `count` commands, each of which prints about 750 tokens. */
export function work(session: SessionManager, count: number, name = "step"): void {
  for (let step = 1; step <= count; step++)
    toolTurn(session, "bash", { command: `make ${name}${step}` }, log(`${name}${step}`, 100));
}

export const never = new AbortController().signal;
