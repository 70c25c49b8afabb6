// A server that only publishes, with no versions. Each line with BAD is an error. Its arguments: a way to misbehave,
// and a file to which it adds its process id.

import { appendFileSync, existsSync } from "node:fs";
import { createProtocolConnection } from "vscode-languageserver-protocol/node";

const [fault, log] = process.argv.slice(2);
appendFileSync(log!, `${process.pid}\n`);
setInterval(() => {}, 1000);
if (fault === "crash") process.exit(3);
while (fault === "flood") await Bun.stdout.write("x".repeat(65_536));

const connection = createProtocolConnection(process.stdin, process.stdout);
connection.onRequest("initialize", async () => {
  while (fault === "slow" && !existsSync("go")) await Bun.sleep(10);
  return { capabilities: {} };
});
connection.onNotification("textDocument/didOpen", ({ textDocument }) => publish(textDocument.uri, textDocument.text));
connection.onNotification("textDocument/didChange", ({ textDocument, contentChanges }) =>
  publish(textDocument.uri, contentChanges[0].text),
);
connection.listen();

function publish(uri: string, text: string) {
  const diagnostics = text.split("\n").flatMap((row, line) => {
    const range = { start: { line, character: 0 }, end: { line, character: 1 } };
    return row.includes("BAD") ? [{ range, message: `no ${row}` }] : [];
  });
  void connection.sendNotification("textDocument/publishDiagnostics", { uri, diagnostics });
}
