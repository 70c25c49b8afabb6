// The agent loop: ask the model, run the tools that it calls, and ask again until nothing is left to answer.

import {
  type AssistantMessage,
  type ToolCall,
  type ToolResultMessage,
  toolCallsOf,
} from "../../../providers/messages.ts";
import type { Failure } from "../../../providers/stream.ts";
import type { AgentMessage } from "../../session/messages.ts";

/** A message, with the id of the entry that holds it. */
export interface Recorded<Message extends AgentMessage> {
  message: Message;
  entryId: string;
}

export interface ModelResponse extends Recorded<AssistantMessage> {
  /** Why the provider failed. A failure of our own, such as a full disk, has none. */
  failure?: Failure;
  /** It will be asked for again, so nothing in it may be acted on. */
  superseded?: boolean;
}

export interface ToolBatch {
  results: Recorded<ToolResultMessage>[];
  /** Every result asked for the run to stop. */
  terminate: boolean;
}

export type Outcome = "completed" | "aborted" | "error";

export interface Turn extends ToolBatch {
  index: number;
  answer: ModelResponse;
  outcome: Outcome;
}

export interface LoopPorts {
  startTurn(index: number, incoming: readonly AgentMessage[]): Promise<void>;
  respond(signal: AbortSignal): Promise<ModelResponse>;
  runTools(calls: readonly ToolCall[], signal: AbortSignal): Promise<ToolBatch>;
  /** True asks for one more request. */
  endTurn(turn: Turn): Promise<boolean>;
  takeSteering(): AgentMessage[] | Promise<AgentMessage[]>;
  takeFollowUps(): AgentMessage[] | Promise<AgentMessage[]>;
}

const NO_TOOLS: ToolBatch = { results: [], terminate: false };

/** Returns its last turn. A failure is a turn whose outcome says so; nothing here retries. */
export async function runLoop(opening: readonly AgentMessage[], ports: LoopPorts, signal: AbortSignal): Promise<Turn> {
  let incoming = [...opening];
  for (let index = 0; ; index++) {
    await ports.startTurn(index, incoming);
    const answer = await ports.respond(signal);
    const isUsable = outcomeOf(answer, signal) === "completed" && !answer.superseded;
    const calls = isUsable ? toolCallsOf(answer.message) : [];
    const batch = calls.length > 0 ? await ports.runTools(calls, signal) : NO_TOOLS;

    const turn: Turn = { ...batch, index, answer, outcome: outcomeOf(answer, signal) };
    const askedToContinue = await ports.endTurn(turn);
    if (signal.aborted) return { ...turn, outcome: "aborted" };
    if (!isUsable) return turn;

    incoming = await ports.takeSteering();
    if (incoming.length > 0 || (calls.length > 0 && !batch.terminate)) continue;
    incoming = await ports.takeFollowUps();
    if (incoming.length === 0 && !askedToContinue) return turn;
  }
}

function outcomeOf({ message }: ModelResponse, signal: AbortSignal): Outcome {
  if (signal.aborted || message.stopReason === "aborted") return "aborted";
  return message.stopReason === "error" ? "error" : "completed";
}
