import type { Workspace } from "../test/support/workspace.ts";

export const section = (n: number): string =>
  `## Step ${n}\n\nThe **parser** calls \`load${n}()\` and checks each field before it writes anything.\n\n` +
  `- keep the order\n- report the line\n\n\`\`\`ts\nexport function load${n}(path: string) {\n  return read(path).split("\\n");\n}\n\`\`\`\n\n`;

export function writeLongSession(w: Workspace, count: number): string {
  const timestamp = "2026-01-01T00:00:00.000Z";
  const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total: 0 };
  const usage = { input: 10, output: 10, cacheRead: 0, cacheWrite: 0, totalTokens: 20, cost };
  const assistant = { role: "assistant", api: "openai-completions", provider: "scripted", model: "scripted-1", usage };
  const message = (n: number) =>
    [
      { role: "user", content: `Question ${n}` },
      {
        ...assistant,
        stopReason: "toolUse",
        content: [{ type: "toolCall", id: `c${n}`, name: "bash", arguments: { command: "make" } }],
      },
      {
        role: "toolResult",
        toolCallId: `c${n - 1}`,
        toolName: "bash",
        isError: false,
        content: [{ type: "text", text: "compiled one more unit\n".repeat(80) }],
      },
      { ...assistant, stopReason: "stop", content: [{ type: "text", text: section(n).repeat(3) }] },
    ][n % 4];
  const id = (n: number) => n.toString(16).padStart(8, "0");
  const lines = [
    { type: "session", version: 3, id: crypto.randomUUID(), timestamp, cwd: w.project },
    ...Array.from({ length: count }, (_, n) => ({
      type: "message",
      id: id(n),
      parentId: n > 0 ? id(n - 1) : null,
      timestamp,
      message: { ...message(n), timestamp: 0 },
    })),
  ];
  return w.write("../long.jsonl", lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
}
