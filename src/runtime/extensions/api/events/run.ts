// Events of a run: from a prompt, through its turns, until the agent settles.

import type { AssistantMessage, ImageContent, Message, ToolResultMessage } from "../../../../providers/messages.ts";
import type { AssistantMessageEvent } from "../../../../providers/stream.ts";
import type { EntryDraft, SessionEntry } from "../../../session/entries.ts";
import type { AgentMessage, CustomMessage } from "../../../session/messages.ts";
import type { SystemPromptOptions } from "../context.ts";
import type { CustomMessageDraft } from "../messages.ts";
import type { RunResult } from "../run-result.ts";

export type BoundaryDraft =
  | Extract<EntryDraft, { type: "custom" | "custom_message" | "context_edit" }>
  | { type: "compaction"; summary: string; firstKeptEntryId: string | null; details?: unknown };

/** The conversation as it would be with the entries proposed so far. */
export interface BoundaryContext {
  readonly contextEntries: readonly SessionEntry[];
  readonly contextMessages: readonly AgentMessage[];
  readonly llmMessages: readonly Message[];
  readonly pendingMessages: readonly AgentMessage[];
  /** False when the model had the last word and nothing is queued. */
  readonly canContinue: boolean;
}

/** What the handlers before this one have proposed. */
export interface BoundaryProposal {
  entries: BoundaryDraft[];
  /** Makes sure of one more request. */
  continue: boolean;
  readonly context: BoundaryContext;
}

type Boundary = BoundaryProposal & { outcome: "completed" | "aborted" | "error" };
type BoundaryResult = { entries?: BoundaryDraft[]; continue?: boolean };

export type RunTrigger =
  { messageType: "user"; prompt: string; images?: ImageContent[] } | { messageType: "custom"; message: CustomMessage };

export interface RunPayloads {
  input: {
    text: string;
    images?: ImageContent[];
    source: "interactive" | "rpc" | "extension";
    streamingBehavior?: "steer" | "followUp";
  };
  before_agent_start: RunTrigger & { systemPrompt: string; systemPromptOptions: SystemPromptOptions };
  agent_start: unknown;
  turn_start: { turnIndex: number; timestamp: number };
  /** A copy of the conversation without its system messages. A change holds for this request alone. */
  context: { messages: AgentMessage[] };
  context_with_system: { messages: AgentMessage[] };
  message_start: { message: AgentMessage };
  message_update: { message: AssistantMessage; assistantMessageEvent: AssistantMessageEvent };
  message_end: { message: AgentMessage };
  turn_end: Boundary & {
    turnIndex: number;
    message: AssistantMessage;
    toolResults: ToolResultMessage[];
    messageEntryId: string;
    toolResultEntryIds: string[];
  };
  agent_end: { messages: AgentMessage[] };
  agent_before_settle: Boundary;
  agent_settled: { aborted: boolean; result: RunResult };
}

export interface RunResults {
  input:
    | { action: "continue" }
    | { action: "handled" }
    | { action: "transform"; text: string; images?: ImageContent[] };
  before_agent_start: { message?: CustomMessageDraft; systemPrompt?: string };
  context: { messages?: AgentMessage[] };
  context_with_system: { messages?: AgentMessage[] };
  /** A message of the same role, which is stored in its place. */
  message_end: { message?: AgentMessage };
  turn_end: BoundaryResult;
  agent_before_settle: BoundaryResult;
}
