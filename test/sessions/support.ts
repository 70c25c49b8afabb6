import { mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { emptyUsage, textBlock, textOf } from "../../src/providers/messages.ts";
import type { SessionManager } from "../../src/runtime/session/session-manager.ts";

export function scratch() {
  const path = realpathSync(mkdtempSync(join(tmpdir(), "atomic-sessions-")));
  return { path, [Symbol.dispose]: () => rmSync(path, { recursive: true, force: true }) };
}

export const fixture = (name: string) => join(import.meta.dir, "../fixtures", name);

export const user = (content: string) => ({ role: "user", content, timestamp: 0 }) as const;

export function assistant(content: string | object[], fields = {}) {
  const blocks = typeof content === "string" ? [textBlock(content)] : content;
  return {
    role: "assistant",
    content: blocks,
    api: "a",
    provider: "p",
    model: "m",
    usage: emptyUsage(),
    stopReason: "stop",
    timestamp: 0,
    ...fields,
  };
}

/** Appends a question and its answer, and returns the answer's id. */
export function exchange(session: SessionManager, question: string, answer = `re: ${question}`): string {
  session.appendMessage(user(question));
  return session.appendMessage(assistant(answer));
}

/** Appends a call and its result, and returns the result's id. */
export function toolTurn(
  session: SessionManager,
  name: string,
  input: object,
  output: string,
  details?: object,
): string {
  const id = `call-${session.totals.toolCalls}`;
  session.appendMessage(assistant([{ type: "toolCall", id, name, arguments: input }], { stopReason: "toolUse" }));
  return session.appendMessage({
    role: "toolResult",
    toolCallId: id,
    toolName: name,
    content: [textBlock(output)],
    details,
    isError: false,
    timestamp: 0,
  });
}

/** The text of each message that the model would see. */
export function contextTexts(session: SessionManager): string[] {
  return session.context.messages
    .filter(({ role }) => role !== "system")
    .map((message) => message.summary ?? textOf(message.content));
}

export const linesOf = (path: string) => readFileSync(path, "utf8").split("\n").slice(0, -1);
