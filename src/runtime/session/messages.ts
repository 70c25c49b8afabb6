// The messages of a conversation: those that go over a wire, and those that must be put into words first.

import { isJsonObject } from "../../platform/json-file.ts";
import { blocksOf, type InputContent, type Message, type SystemMessage } from "../../providers/messages.ts";

export interface BashResult {
  output: string;
  exitCode?: number;
  cancelled: boolean;
  truncated: boolean;
  fullOutputPath?: string;
}

/** A command that the user ran with `!`. */
export interface BashExecutionMessage extends BashResult {
  role: "bashExecution";
  command: string;
  /** Set by `!!`. */
  excludeFromContext?: boolean;
  timestamp: number;
}

/** What an extension says to the model. */
export interface CustomMessage<Details = unknown> {
  role: "custom";
  customType: string;
  content: string | InputContent[];
  display: boolean;
  details?: Details;
  excludeFromContext?: boolean;
  timestamp: number;
}

export interface BranchSummaryMessage {
  role: "branchSummary";
  summary: string;
  fromId: string;
  timestamp: number;
}

export interface CompactionSummaryMessage {
  role: "compactionSummary";
  summary: string;
  tokensBefore: number;
  /** `summary` holds the surviving lines of the transcript, where otherwise it is prose about them. */
  verbatim?: true;
  timestamp: number;
}

export type AgentMessage =
  Message | SystemMessage | BashExecutionMessage | CustomMessage | BranchSummaryMessage | CompactionSummaryMessage;

const BRANCH_LEAD_IN =
  "The user tried another line of work from this point and came back. This is what happened there:";
const SUMMARY_LEAD_IN =
  "The conversation so far was summarized to make room. Its full text is at history://, for read and search.";
const VERBATIM_LEAD_IN =
  "The conversation so far, with lines deleted to make room; what remains is unchanged. Only a label at the very " +
  "start of a line names a speaker. To get deleted lines back, read or search history://.";

/** What the model is sent. System messages are left out: `replaySystem` turns them into the prompt and the tools. */
export function convertToLlm(messages: readonly AgentMessage[]): Message[] {
  return messages.map(toLlmMessage).filter((message) => message !== undefined);
}

export function toLlmMessage(message: AgentMessage): Message | undefined {
  switch (message.role) {
    case "user":
    case "assistant":
    case "toolResult":
      return message;
    case "custom":
      return message.excludeFromContext ? undefined : fromUser(message.content, message);
    case "bashExecution":
      return message.excludeFromContext ? undefined : fromUser(describeCommand(message), message);
    case "branchSummary":
      return fromUser(quoted(BRANCH_LEAD_IN, message.summary), message);
    case "compactionSummary":
      return fromUser(quoted(message.verbatim ? VERBATIM_LEAD_IN : SUMMARY_LEAD_IN, message.summary), message);
    default:
      return undefined;
  }
}

function fromUser(content: string | InputContent[], { timestamp }: AgentMessage): Message {
  return { role: "user", content: blocksOf(content), timestamp };
}

function quoted(leadIn: string, summary: string): string {
  return `${leadIn}\n\n<summary>\n${summary}\n</summary>`;
}

function describeCommand(run: BashExecutionMessage): string {
  return [
    `The user ran: ${run.command}`,
    run.output ? fenced(run.output) : "It printed nothing.",
    run.cancelled ? "It was cancelled." : run.exitCode && `It exited with code ${run.exitCode}.`,
    run.truncated && `The output was cut${run.fullOutputPath ? `; all of it is in ${run.fullOutputPath}` : ""}.`,
  ]
    .filter(Boolean)
    .join("\n");
}

/** A Markdown code block that nothing in the text can close. */
export function fenced(text: string, language = ""): string {
  const longestRun = (text.match(/`{3,}/g) ?? []).reduce((longest, { length }) => Math.max(longest, length), 2);
  const fence = "`".repeat(longestRun + 1);
  return `${fence}${language}\n${text.replace(/\n$/, "")}\n${fence}`;
}

/** A custom message's text is written for the model. Its details may have a line that says it to the user. */
export function headingOf({ details }: Pick<CustomMessage, "details">): string | undefined {
  return isJsonObject(details) && typeof details.heading === "string" ? details.heading : undefined;
}
