// What the model is told with each request: the system prompt, the tools and the conversation.

import { Memo } from "../../../platform/memo.ts";
import { HistoryGate } from "../../../providers/gate/repair-history.ts";
import {
  blocksOf,
  imagesOf,
  type Message,
  type SystemMessage,
  textBlock,
  textOf,
  type UserMessage,
} from "../../../providers/messages.ts";
import type { Model } from "../../../providers/model.ts";
import type { ModelContext, StreamOptions } from "../../../providers/stream.ts";
import type { SystemPromptOptions } from "../../extensions/api/context.ts";
import type { RunTrigger } from "../../extensions/api/events/run.ts";
import { type AgentMessage, type CustomMessage, toLlmMessage } from "../../session/messages.ts";
import {
  collapseSystem,
  EMPTY_SYSTEM,
  replaySystem,
  type SystemState,
  systemPatch,
  systemPromptOf,
} from "../../session/system-state.ts";
import type { SessionScope } from "../scope.ts";
import { declarationOf, type ToolRegistry } from "../tools/tool-registry.ts";
import { sessionDate } from "./date.ts";
import { describeProject } from "./orientation/orientation.ts";
import { buildSections, PROJECT_SECTION } from "./system-prompt.ts";

/** Their handlers may change in place what the gate would take to be unchanged. */
const EDITING_EVENTS = ["context", "context_with_system", "before_provider_request"] as const;

export class PromptBuilder {
  private readonly gate = new HistoryGate();
  private readonly converted = new Memo<{ count: number; messages: Message[] }>();
  /** The time of the first request since the last secret was learned. */
  private readonly learnedAt = new Memo<number>();
  private readonly patch = new Memo<SystemMessage | undefined>();
  /** What `before_agent_start` handlers changed, which holds until the run ends. */
  private overrides: { options: SystemPromptOptions; systemPrompt?: string } | undefined;
  private orientation = "";

  constructor(private readonly scope: SessionScope & { registry: ToolRegistry }) {}

  get options(): SystemPromptOptions {
    const { systemPrompt, appendSystemPrompt, contextFiles, skills } = this.scope.resources.current;
    return {
      cwd: this.scope.cwd,
      customPrompt: systemPrompt,
      selectedTools: this.scope.registry.active.map(({ name }) => name),
      promptGuidelines: [],
      sections: {},
      appendSystemPrompt: appendSystemPrompt.join("\n\n"),
      contextFiles: [...contextFiles],
      skills: [...skills],
    };
  }

  get systemPrompt(): string {
    return this.overrides?.systemPrompt ?? systemPromptOf({ content: "", ...this.currentState() });
  }

  /** Lets extensions shape a run. Returns the messages that they add to its prompt. */
  async beginRun(first: UserMessage | CustomMessage): Promise<CustomMessage[]> {
    const { host } = this.scope;
    await this.orient();
    if (!host.has("before_agent_start")) return [];
    const { options } = this;
    const offered = [...options.selectedTools];
    this.overrides = { options };
    // Every handler is shown it, and few change what it is made from.
    const prompt = new Memo<string>();
    const currentPrompt = (): string =>
      prompt.get([JSON.stringify(options), this.scope.registry.active], () => this.systemPrompt);
    const outcome = await host.emit({
      type: "before_agent_start",
      ...triggerOf(first),
      systemPromptOptions: options,
      get systemPrompt() {
        return currentPrompt();
      },
    });
    this.overrides = { options, systemPrompt: outcome?.systemPrompt };
    if (!Bun.deepEquals(options.selectedTools, offered)) this.scope.registry.selectForRun(options.selectedTools);
    return (outcome?.messages ?? []).map((draft) => ({ role: "custom", ...draft, timestamp: Date.now() }));
  }

  endRun(): void {
    this.overrides = undefined;
    this.scope.registry.selectForRun(undefined);
  }

  /** The message that brings the stored prompt and tools up to date, if they are behind. */
  pendingPatch(): SystemMessage | undefined {
    const { system } = this.scope.log.context;
    const { active } = this.scope.registry;
    // A tool may describe itself differently to each model, as `edit` does.
    const descriptions = active.map(({ description }) => description);
    const inputs = [system, this.scope.resources.current, this.overrides, active, ...descriptions];
    return this.patch.get(inputs, () => systemPatch(system, this.currentState()));
  }

  async modelContext(): Promise<ModelContext> {
    const { system, messages } = await this.throughHooks();
    const llmMessages = this.convert(messages);
    return {
      systemPrompt: systemPromptOf(system),
      tools: system.tools,
      gate: EDITING_EVENTS.some((type) => this.scope.host.has(type)) ? undefined : this.gate,
      messages: this.scope.settings.values.images.blockImages ? llmMessages.map(withoutImages) : llmMessages,
    };
  }

  streamOptions({ provider, api, id: model }: Model): StreamOptions {
    const { settings, log, host } = this.scope;
    const { thinkingBudgets, transport, httpIdleTimeoutMs, websocketConnectTimeoutMs } = settings.values;
    return {
      sessionId: log.getSessionId(),
      idleTimeoutMs: httpIdleTimeoutMs,
      thinkingBudgets,
      transport,
      websocketConnectTimeoutMs,
      onHeaders: async (headers) => void (await host.emit({ type: "before_provider_headers", headers })),
      onPayload: (payload) => host.emit({ type: "before_provider_request", payload }),
      onResponse: async (response) => void (await host.emit({ type: "after_provider_response", ...response })),
      // This one would cost something for every chunk.
      onProviderEvent: host.has("provider_stream_event")
        ? async (data) => void (await host.emit({ type: "provider_stream_event", provider, api, model, data }))
        : undefined,
    };
  }

  /** Only for a session's first request, and only for a model that can look at files. */
  private async orient(): Promise<void> {
    const { cwd, host, log, settings } = this.scope;
    const canLook = this.scope.registry.active.some(({ name }) => name === "read" || name === "bash");
    if (!settings.values.orientation || !canLook || log.context.system !== EMPTY_SYSTEM) return;
    this.orientation = await describeProject(cwd, settings.values.shellPath, (path) => host.registry.hides(path));
  }

  /** A context only grows, so each message is converted once. The gate knows a message that it has seen by its identity. */
  private convert(stored: readonly AgentMessage[]): Message[] {
    const { secrets } = this.scope;
    secrets.known.refresh();
    const learnedAt = this.learnedAt.get([secrets.known.count], Date.now);
    const done = this.converted.get([stored, secrets.known.count], () => ({ count: 0, messages: [] }));
    for (const each of stored.slice(done.count)) {
      const message = toLlmMessage(each);
      if (!message) continue;
      // It may have been stored before a secret was known, or by an earlier release or another agent.
      const isSuspect = each.role !== "user" && each.role !== "assistant" && each.timestamp <= learnedAt;
      done.messages.push(isSuspect && secrets.holdsSecret(textOf(message.content)) ? secrets.mask(message) : message);
    }
    done.count = stored.length;
    return done.messages.slice();
  }

  private async throughHooks(): Promise<{ system: SystemState; messages: readonly AgentMessage[] }> {
    const { host, log } = this.scope;
    const content = this.overrides?.systemPrompt && this.scope.secrets.mask(this.overrides.systemPrompt);
    const system =
      content === undefined ? log.context.system : { content, sections: {}, tools: log.context.system.tools };
    if (!host.has("context") && !host.has("context_with_system")) return { system, messages: log.context.messages };

    const stored = log.context.messages.filter(({ role }) => role !== "system");
    const messages = (await host.emit({ type: "context", messages: stored }))?.messages ?? stored;
    const whole = await host.emit({
      type: "context_with_system",
      messages: [collapseSystem(system, Date.now()), ...messages],
    });
    // What was stored is masked already, or was typed. An answer's signatures must stay as they are.
    const texts = new Set(stored.map(textIn));
    const mask = this.scope.secrets.batch();
    const masked = (whole?.messages ?? messages).map((message) =>
      message.role === "assistant" || (message.role !== "system" && texts.has(textIn(message)))
        ? message
        : mask(message),
    );
    return { system: whole ? replaySystem(masked) : system, messages: masked };
  }

  private currentState(): Omit<SystemState, "content"> {
    const tools = this.scope.registry.active;
    const { log, secrets } = this.scope;
    const { context } = log;
    const project = context.system.sections[PROJECT_SECTION] ?? this.orientation;
    const facts = { date: sessionDate(context), project };
    const options = this.overrides?.options ?? this.options;
    for (const { path } of options.contextFiles) secrets.known.learnPath(path);
    return secrets.mask({
      sections: buildSections(options, tools, facts),
      tools: this.scope.registry.declared.map(declarationOf),
    });
  }
}

function triggerOf(message: UserMessage | CustomMessage): RunTrigger {
  if (message.role === "custom") return { messageType: "custom", message };
  const images = imagesOf(blocksOf(message.content));
  return { messageType: "user", prompt: textOf(message.content), images: images.length > 0 ? images : undefined };
}

function textIn(message: AgentMessage): string {
  return textOf(toLlmMessage(message)?.content ?? "");
}

function withoutImages(message: Message): Message {
  if (message.role === "assistant" || typeof message.content === "string") return message;
  const note = textBlock("[An image is left out here: the images.blockImages setting is on.]");
  return { ...message, content: message.content.map((block) => (block.type === "image" ? note : block)) };
}
