// An MCP server on stdio. Its argument is JSON: {tools?: names, fault?, pidFile?, delayMs?, overrides?}.

import { appendFileSync } from "node:fs";

const { tools: extraTools = [], fault, pidFile, delayMs = 0, overrides = {} } = JSON.parse(process.argv[2] ?? "{}");
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const text = (value) => ({ content: [{ type: "text", text: String(value) }] });

const handlers = {
  twice: ({ n }) => ({ ...text(`twice=${n * 2}`), structuredContent: { value: n * 2 } }),
  env: ({ name }) => text(`${name}=${process.env[name]}`),
  pid: () => text(`pid=${process.pid}`),
  big: () => text(`START${"x".repeat(50_000)}MIDDLE${"x".repeat(50_000)}END`),
  refuse: () => ({ ...text("no such row"), isError: true }),
  hang: () => new Promise(() => {}),
  die() {
    console.error("out of cheese");
    process.exit(3);
  },
  grow() {
    names = [...names.filter((name) => name !== "twice"), "fresh"];
    send({ method: "notifications/tools/list_changed" });
    return text("grown");
  },
  async slow(_args, { progressToken }) {
    for (let progress = 1; progress <= 12; progress++) {
      await Bun.sleep(200);
      send({ method: "notifications/progress", params: { progressToken, progress } });
    }
    return text("finished");
  },
};
let names = [...Object.keys(handlers), ...extraTools];

const methods = {
  initialize: async ({ protocolVersion }) => {
    await Bun.sleep(delayMs);
    const capabilities = { tools: { listChanged: true } };
    return { protocolVersion, capabilities, serverInfo: { name: "fake", version: "1" }, instructions: "Mind the gap." };
  },
  "tools/list": () => ({
    tools: names.map((name) => ({
      name,
      description: name === "twice" ? "Doubles a number" : `The tool ${name}`,
      inputSchema: { type: "object", properties: { n: { type: "number" } } },
      ...overrides[name],
    })),
  }),
  "tools/call": ({ name, arguments: args, _meta }) => handlers[name]?.(args, _meta) ?? text(`called ${name}`),
};

if (pidFile) appendFileSync(pidFile, `${process.pid}\n`);
if (fault === "stubborn") {
  process.on("SIGTERM", () => {});
  setInterval(() => {}, 1000);
  appendFileSync(pidFile, `${Bun.spawn(["sleep", "100"]).pid}\n`);
}
if (fault === "chatty") {
  const notice = `${JSON.stringify({ jsonrpc: "2.0", method: "notifications/message", params: { level: "info", data: "x" } })}\n`;
  void (async () => {
    while (true) await Bun.write(Bun.stdout, notice.repeat(500));
  })();
}

console.log("A banner that is not JSON");
for await (const line of console) {
  const { id, method, params } = JSON.parse(line || "{}");
  if (id === undefined || fault === "silent") continue;
  if (methods[method]) void Promise.resolve(methods[method](params)).then((result) => send({ id, result }));
  else send({ id, error: { code: -32601, message: "unknown" } });
}
