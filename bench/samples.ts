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

/** TypeScript of five lines for each function. */
export function functions(count: number, name = "load"): string {
  const one = (n: number): string =>
    `export function ${name}${n}(path: string) {\n  const rows = read(path).split("\\n");\n  return rows.filter((row) => row.length > ${n});\n}\n\n`;
  return Array.from({ length: count }, (_, n) => one(n)).join("");
}

export function writeSourceTree(w: Workspace, files: number): void {
  for (let n = 0; n < files; n++)
    w.write(`pkg${Math.floor(n / 1000)}/mod${Math.floor(n / 25) % 40}/file${n}.ts`, functions(5, `load${n}x`));
}

/** A PDF with these lines of plain ASCII on each page. */
export function pdfOf(pages: string[][]): string {
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    `<</Type/Pages/Count ${pages.length}/Kids[${pages.map((_, n) => `${4 + 2 * n} 0 R`).join(" ")}]>>`,
    "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ...pages.flatMap((lines, n) => {
      const stream = `BT /F1 10 Tf 40 780 Td 14 TL ${lines.map((line) => `(${line}) Tj T* `).join("")}ET`;
      return [
        `<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 800]/Resources<</Font<</F1 3 0 R>>>>/Contents ${5 + 2 * n} 0 R>>`,
        `<</Length ${stream.length}>>stream\n${stream}\nendstream`,
      ];
    }),
  ];
  let body = "%PDF-1.4\n";
  let table = "0000000000 65535 f \n";
  for (const [n, object] of objects.entries()) {
    table += `${String(body.length).padStart(10, "0")} 00000 n \n`;
    body += `${n + 1} 0 obj\n${object}\nendobj\n`;
  }
  const size = objects.length + 1;
  return `${body}xref\n0 ${size}\n${table}trailer<</Size ${size}/Root 1 0 R>>\nstartxref\n${body.length}\n%%EOF`;
}
