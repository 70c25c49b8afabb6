// The context as the user thinks of it: the fixed parts, then each file, result and message by size.

import { formatCount, isJsonObject, markdownGist } from "atomic-agent/internal";
import {
  type AgentMessage,
  type ContextContents,
  type ExtensionContext,
  type MessageState,
  type Model,
  type PromptPart,
  sanitizeLine,
  type ToolCall,
  textOf,
} from "atomic-agent/plugin";

export interface ContextRow {
  key: string;
  /** Who it comes from: `you`, `agent`, or a tool's name. */
  source: string;
  title: string;
  tokens: number;
  state: MessageState;
  /** Only messages can be dropped or pinned. */
  entryId?: string;
  text(): string;
}

const FIXED_TITLES: Record<string, string> = { context: "Instructions", appended: "Instructions", skills: "Skills" };
const TITLE_CHARS = 200;

export function rowsOf({ sections, tools, messages }: ContextContents): ContextRow[] {
  const groups = Map.groupBy(sections, ({ name }) => FIXED_TITLES[name] ?? "System prompt");
  const [prompt, ...instructions] = [...groups].map(([title, parts]) => fixedRow(title, parts));
  const toolTexts = tools.map((tool) => ({
    ...tool,
    text: `${tool.name} (${tool.tokens} tokens)\n${tool.text.split("\n{")[0]}`,
  }));
  let calls: ToolCall[] = [];
  const said = messages.map(({ entryId, message, state, tokens }): ContextRow => {
    if (message.role === "assistant") calls = message.content.filter((block) => block.type === "toolCall");
    const [source, title] = describe(message, calls);
    const label = { source: sanitizeLine(source), title: sanitizeLine(title.trimStart().slice(0, TITLE_CHARS)) };
    return { key: entryId, entryId, ...label, tokens, state, text: () => fullText(message) };
  });
  return [
    ...(prompt ? [prompt] : []),
    fixedRow(`Tools (${tools.length})`, toolTexts),
    ...instructions,
    ...said.sort((a, b) => b.tokens - a.tokens),
  ];
}

export function isSent({ state }: ContextRow): boolean {
  return state === "sent" || state === "pinned";
}

function fixedRow(title: string, parts: readonly PromptPart[]): ContextRow {
  const text = (): string => parts.map((part) => part.text).join("\n\n");
  return { key: title, source: "", title, tokens: totalTokens(parts), state: "sent", text };
}

export function totalTokens(parts: readonly { tokens: number }[]): number {
  return parts.reduce((sum, { tokens }) => sum + tokens, 0);
}

function describe(message: AgentMessage, calls: readonly ToolCall[]): [source: string, title: string] {
  switch (message.role) {
    case "toolResult":
      return [message.toolName, subjectOf(calls.find(({ id }) => id === message.toolCallId))];
    case "assistant":
      return [
        "agent",
        markdownGist(textOf(message.content)) || calls.map((call) => `${call.name} ${subjectOf(call)}`).join(", "),
      ];
    case "bashExecution":
      return ["you", `!${message.command}`];
    case "compactionSummary":
      return ["compacted", "The earlier conversation"];
    case "branchSummary":
      return ["summary", "Another branch"];
    case "custom":
      return ["note", String((isJsonObject(message.details) && message.details.heading) || fullText(message))];
    default:
      return ["you", fullText(message)];
  }
}

/** The first line of a call's first text, which for nearly every tool says what it was about. */
function subjectOf(call: ToolCall | undefined): string {
  const { path, command, pattern, title, ...others } = call?.arguments ?? {};
  const [first = ""] = [pattern, command, path, title, ...Object.values(others)]
    .flat()
    .filter((value) => typeof value === "string");
  const [line = ""] = first.trim().split("\n", 1);
  return line.replace(/^\[(.*)#\w{4}\]$/, "$1");
}

function fullText(message: AgentMessage): string {
  if (message.role === "bashExecution") return message.output;
  if (message.role === "compactionSummary" || message.role === "branchSummary") return message.summary;
  if (message.role !== "assistant") return textOf(message.content);
  const texts = message.content.map((block) => {
    if (block.type !== "toolCall") return block.type === "text" ? block.text : block.thinking;
    const spell = (value: unknown): unknown => (typeof value === "object" ? Bun.YAML.stringify(value) : value);
    return [block.name, ...Object.entries(block.arguments).map(([key, value]) => `${key}: ${spell(value)}`)].join("\n");
  });
  return texts.join("\n\n");
}

/** `12.3k of 200k tokens (6%)`, and what one request costs. */
export function summaryOf(tokens: number, ctx: ExtensionContext): string {
  const window = ctx.getContextUsage()?.contextWindow;
  const size = window
    ? `${formatCount(tokens)} of ${formatCount(window)} tokens (${Math.round((100 * tokens) / window)}%)`
    : `${formatCount(tokens)} tokens`;
  const { cost } = ctx.model ?? {};
  if (!cost?.input) return cost?.unknown ? `${size} · price unknown` : size;
  const cached = cost.cacheRead > 0 ? `, or ${dollars(tokens, cost.input)} uncached` : "";
  return `${size} · ${costOf(tokens, ctx.model)} a request${cached}`;
}

/** Of one request, from the cache where the model has one. Empty if it is free or unknown. */
export function costOf(tokens: number, model: Model | undefined): string {
  return model?.cost.input ? dollars(tokens, model.cost.cacheRead || model.cost.input) : "";
}

function dollars(tokens: number, perMillion: number): string {
  return `$${((tokens * perMillion) / 1e6).toFixed(4)}`;
}
