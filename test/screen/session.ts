import { emptyUsage } from "../../src/providers/messages.ts";
import type { Step } from "../support/scripted-model.ts";
import { type TerminalOptions, TestTerminal } from "../support/terminal.ts";
import type { Workspace } from "../support/workspace.ts";

export function numberedRows(count: number, name = "row"): string {
  return Array.from({ length: count }, (_, row) => `${name}-${row}.`).join("\n");
}

/** A terminal in which the prompt "go" has been answered: first by `steps`, then with `text`. */
export async function answered(
  w: Workspace,
  text: string,
  steps: Step[] = [],
  options: TerminalOptions & { args?: string[] } = {},
) {
  w.model.play([...steps, { text, chunkChars: 400 }]);
  const t = new TestTerminal(w, options.args ?? [], options);
  await t.ready();
  await t.submit("go");
  await t.shows(text.match(/[\p{L}\d.-]+(?=[^\p{L}\d.-]*$)/u)![0]);
  await t.hides("to stop");
  return t;
}

export function writeMessages(w: Workspace, messages: object[]): string {
  const timestamp = "2026-01-01T00:00:00.000Z";
  const assistant = {
    api: "openai-completions",
    provider: "scripted",
    model: "scripted-1",
    usage: emptyUsage(),
    stopReason: "stop",
  };
  const entries = messages.map((message, index) => ({
    ...{ type: "message", id: `e${index}`, parentId: index > 0 ? `e${index - 1}` : null, timestamp },
    message: { ...("role" in message ? {} : { role: "assistant", ...assistant }), ...message, timestamp: 0 },
  }));
  const header = { type: "session", version: 3, id: crypto.randomUUID(), timestamp, cwd: w.project };
  return w.write("../session.jsonl", [header, ...entries].map((line) => `${JSON.stringify(line)}\n`).join(""));
}

export function writeSession(w: Workspace, turns: number, answer: (turn: number) => string): string {
  const messages = Array.from({ length: turns }, (_, turn) => [
    { role: "user", content: `Question ${turn}` },
    { content: [{ type: "text", text: answer(turn) }] },
  ]);
  return writeMessages(w, messages.flat());
}

/** The screen with what differs from run to run taken out. */
export function steady(t: TestTerminal): string {
  const rows = t.rows();
  return rows
    .slice(0, rows.findLastIndex((row) => row.includes("❯")) - 1)
    .join("\n")
    .replace(/ · \d+s$/gm, "")
    .replace(/atomic \d\S+/, "atomic VERSION")
    .trimEnd();
}
