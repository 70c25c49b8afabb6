// A run's last request resends the whole context only to hear "done". So the model may send its answer with its last
// check, as `bash {command, answer}`. If all went well, that is the answer, and no request is made.

import {
  type AssistantMessage,
  emptyUsage,
  type ToolResultMessage,
  textBlock,
  textOf,
  toolCallsOf,
} from "../../../providers/messages.ts";
import type { AssistantMessageEvent } from "../../../providers/stream.ts";
import type { AgentMessage, CustomMessage } from "../../session/messages.ts";

const HELD_NOTICE = "atomic.answer-held";
const QUOTED = /'[^']*'|"(?:\\.|[^"\\])*"|\\./gs;
/** After any of these, a part of the command can fail while the whole succeeds. */
const HIDES_FAILURE = /[|;\n]|(?<![&>])&(?![&>])/;
const RAN_NO_TESTS =
  /\bno tests? (ran|found|to run)|\b(ran|running) 0 tests|(?<![\d.,])0 pass(ing|ed)?\b|\b(tests|pass) 0\b/i;

/** If the conversation ends in the results of a reply that offered an answer: that answer, or why it is held back. */
export function finalAnswerIn(messages: readonly AgentMessage[]): AssistantMessage | CustomMessage | undefined {
  const at = messages.findLastIndex(({ role }) => role === "assistant" || role === "user");
  const reply = messages[at];
  if (reply?.role !== "assistant") return undefined;
  const calls = toolCallsOf(reply);
  const check = calls.findLast(
    ({ name, arguments: { answer } }) => name === "bash" && typeof answer === "string" && answer.trim(),
  );
  const later = messages.slice(at + 1);
  if (!check || later.some((message) => message.role === "custom" && message.customType === HELD_NOTICE))
    return undefined;

  const results = later.filter((message) => message.role === "toolResult");
  const output = textOf(results.at(-1)?.content ?? "");
  const command = String(check.arguments.command ?? check.arguments.cmd);
  const reasons: [boolean, string][] = [
    [results.some(({ isError }) => isError), "a call failed"],
    [results.some(hasWarning) || results.length < later.length, "there is something new to read"],
    [check !== calls.at(-1), "its command was not the last call"],
    [HIDES_FAILURE.test(command.replace(QUOTED, "").trim()), "| ; or a new line can hide a failure"],
    [RAN_NO_TESTS.test(output), "it seems that no test ran"],
  ];
  const [, reason] = reasons.find(([applies]) => applies) ?? [];
  const timestamp = Date.now();
  if (reason) {
    const content = `[Your answer was not sent, since ${reason}.]`;
    return { role: "custom", customType: HELD_NOTICE, content, display: false, timestamp };
  }
  const { api, provider, model } = reply;
  const content = [textBlock(String(check.arguments.answer))];
  return { role: "assistant", content, api, provider, model, usage: emptyUsage(), stopReason: "stop", timestamp };
}

/** A file tool starts a line so. An extension, such as a linter, adds a block to the result. */
function hasWarning({ toolName, content }: ToolResultMessage): boolean {
  return content.length > 1 || (toolName !== "bash" && /^(Warning|No change):/m.test(textOf(content)));
}

/** The events of a model that says it all at once, so that front ends need know of no other kind of answer. */
export async function* streamOf(message: AssistantMessage): AsyncGenerator<AssistantMessageEvent> {
  const text = textOf(message.content);
  yield { type: "start", partial: { ...message, content: [] } };
  yield { type: "text_start", contentIndex: 0, partial: { ...message, content: [textBlock("")] } };
  yield { type: "text_delta", contentIndex: 0, delta: text, partial: message };
  yield { type: "text_end", contentIndex: 0, content: text, partial: message };
  yield { type: "done", reason: "stop", message };
}
