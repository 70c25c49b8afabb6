// What is said to and by a model. These shapes are stored in sessions, so they match pi's.

export type JsonSchema = Record<string, unknown>;

export interface TextContent {
  type: "text";
  text: string;
  textSignature?: string;
}

export interface ImageContent {
  type: "image";
  /** Base64. */
  data: string;
  mimeType: string;
}

export interface ThinkingContent {
  type: "thinking";
  thinking: string;
  /** Opaque; it means something only to the model that made it. */
  thinkingSignature?: string;
  redacted?: boolean;
}

export interface ToolCall {
  type: "toolCall";
  id: string;
  name: string;
  arguments: Record<string, unknown>;
  /** Set when the arguments were not one whole JSON object. They are then `{}`, and the call is never run. */
  argumentsError?: string;
  thoughtSignature?: string;
  namespace?: string;
}

export type InputContent = TextContent | ImageContent;
export type AssistantContent = TextContent | ThinkingContent | ToolCall;

/** In US dollars. */
export interface Cost {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
  total: number;
  /** Some of the tokens have no known price, so the true cost is more than this. */
  unknown?: true;
}

/** `input`, `cacheRead` and `cacheWrite` are disjoint. */
export interface Usage {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
  /** Part of `output`. */
  reasoning?: number;
  /** Part of `cacheWrite`. */
  cacheWrite1h?: number;
  totalTokens: number;
  cost: Cost;
}

/** `pending` occurs only while streaming. */
export type StopReason = "stop" | "length" | "toolUse" | "error" | "aborted" | "deferred" | "pending";

export type ConstrainedSampling =
  | { type: "json_schema"; strict: "prefer" | "require" }
  | { type: "grammar"; variants: { openai_lark?: string; openai_regex?: string } };

/** A tool as the model is told of it. */
export interface ToolDeclaration {
  name: string;
  description: string;
  parameters: JsonSchema;
  constrainedSampling?: ConstrainedSampling | false;
}

/** A patch to the system prompt and the tool list; a session replays them in order. */
export interface SystemMessage {
  role: "system";
  content: string | TextContent[];
  /** Sets a named part of the prompt, or with null removes it. */
  sections?: Record<string, string | null>;
  toolsAdded?: ToolDeclaration[];
  toolsRemoved?: { name: string }[];
  timestamp: number;
}

export interface UserMessage {
  role: "user";
  content: string | InputContent[];
  timestamp: number;
}

export interface AssistantMessage {
  role: "assistant";
  content: AssistantContent[];
  api: string;
  provider: string;
  model: string;
  usage: Usage;
  stopReason: StopReason;
  errorMessage?: string;
  /** The error is the model's refusal or the vendor's safety block. */
  refusal?: true;
  responseId?: string;
  responseModel?: string;
  rawStopReason?: string;
  thinkingLevel?: string;
  durationMs?: number;
  timestamp: number;
}

export interface ToolResultMessage<Details = unknown> {
  role: "toolResult";
  toolCallId: string;
  toolName: string;
  content: InputContent[];
  isError: boolean;
  /** For the interface and for extensions; never sent to the model. */
  details?: Details;
  structuredContent?: unknown;
  /** What the tool itself spent on models. */
  usage?: Usage;
  durationMs?: number;
  timestamp: number;
}

/** A message that goes over a wire. */
export type Message = UserMessage | AssistantMessage | ToolResultMessage;

export function textBlock(text: string): TextContent {
  return { type: "text", text };
}

/** The text blocks of some content, one after another. */
export function textOf(content: string | readonly (InputContent | AssistantContent)[]): string {
  if (typeof content === "string") return content;
  let text: string | undefined;
  for (const block of content)
    if (block.type === "text") text = text === undefined ? block.text : `${text}\n${block.text}`;
  return text ?? "";
}

export function toolCallsOf(message: AssistantMessage): ToolCall[] {
  return message.content.filter((block) => block.type === "toolCall");
}

export function emptyUsage(): Usage {
  const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total: 0 };
  return { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, totalTokens: 0, cost };
}

export function blocksOf(content: string | InputContent[]): InputContent[] {
  return typeof content === "string" ? [textBlock(content)] : content;
}

export function hasImage({ content }: Message): boolean {
  return typeof content !== "string" && content.some(({ type }) => type === "image");
}

export function imagesOf(content: readonly InputContent[]): ImageContent[] {
  return content.filter((block) => block.type === "image");
}

export function dataUrlOf({ mimeType, data }: ImageContent): string {
  return `data:${mimeType};base64,${data}`;
}
