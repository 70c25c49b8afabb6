// Replays what a client sent to real pi, and compares the shapes of what comes back.

import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { Rpc } from "../support/rpc.ts";
import { call, jsonLines, Workspace } from "../support/workspace.ts";

const recording = (name) => jsonLines(readFileSync(`${import.meta.dir}/../fixtures/pi/${name}`, "utf8"));

/** What pi's own prompt, tools and server put there, or what it has beyond the documented protocol. */
const PI_ONLY =
  /\.(sections|toolsAdded|details|args|arguments|partialArgs|streamIndex|totalFromProvider|reasoning|responseId|rawStopReason|structuredContent)\b/;

/** Every path to a value, with the value's type. Items of a list share one path, apart from their role or type. */
function shapeOf(value, path = ""): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => shapeOf(item, `${path}[${item?.role ?? item?.type ?? ""}]`));
  if (typeof value !== "object" || value === null) return [`${path}: ${value === null ? "null" : typeof value}`];
  return Object.entries(value).flatMap(([key, child]) => shapeOf(child, `${path}.${key}`));
}

const kindOf = (record) =>
  [
    record.type,
    record.id?.startsWith("r") && record.id,
    record.method,
    record.message?.role,
    record.assistantMessageEvent?.type,
  ]
    .filter(Boolean)
    .join(" ");

function missingShapes(theirs, ours) {
  const shapes = (records) => new Set(records.flatMap((record) => shapeOf(record, kindOf(record))));
  return [...shapes(theirs).difference(shapes(ours))].filter((shape) => !PI_ONLY.test(shape));
}

const DEMO_EXTENSION = `export default (pi) => pi.registerCommand("ask", { description: "Asks", async handler(_, { ui }) {
  const answers = [await ui.select("Pick one", ["red", "blue"]), await ui.confirm("Sure?", "Keep blue"), await ui.input("Name", "type here")];
  ui.notify(answers.join(" "), "info"); ui.setStatus("demo", "ready"); ui.setWidget("demo", ["line 1"]);
} });`;

test("every record of pi's RPC recording has its like in ours", async () => {
  using w = new Workspace({
    settings: {
      defaultProvider: "mock",
      defaultModel: "mock-a",
      compaction: { keepRecentTokens: 12, strategy: "summary" },
    },
  });
  const models = ["mock-a", "mock-b"].map((id) => ({ id, reasoning: true }));
  w.config("models.json", {
    providers: { mock: { baseUrl: `${w.model.url}/v1`, api: "openai-completions", apiKey: "k", models } },
  });
  w.config("prompts/greet.md", "Greet $1");
  w.model.play([
    { text: "Hi there. ".repeat(40) },
    { text: "Working ".repeat(20), fault: "stall" },
    { text: "Said hi." },
  ]);
  const rpc = new Rpc(w, ["-e", w.write("../demo.ts", DEMO_EXTENSION)]);

  const lines = recording("rpc.jsonl");
  const awaited = ({ type, assistantMessageEvent }) =>
    /^(response|extension_ui_request|agent_settled)$/.test(type) || assistantMessageEvent?.type === "text_delta";
  let read = 0;
  let last;
  for (const { dir, record, raw } of lines) {
    if (dir === "in") {
      const live =
        record?.type === "extension_ui_response"
          ? { id: last.id }
          : record?.type === "fork" && { entryId: last.data.messages[1].entryId };
      rpc.write(raw ?? JSON.stringify({ ...record, ...live }));
    } else if (awaited(record) && !(record.type === "message_update" && last?.type === "message_update")) {
      last = await rpc.event(record.type, read);
      read = rpc.records.indexOf(last) + 1;
      if (record.type === "response") expect([record.command, last.success]).toEqual([last.command, record.success]);
    }
  }
  const theirs = lines.filter(({ dir }) => dir === "out").map(({ record }) => record);
  // Our assistant `message_start` is empty, where pi's may hold the first delta.
  expect(
    missingShapes(theirs, rpc.records).filter((shape) => !shape.startsWith("message_start assistant.message.content")),
  ).toEqual([]);
});

test("--mode json gives pi's events in pi's order", async () => {
  using w = new Workspace({ settings: { retry: { baseDelayMs: 1 } } });
  const script = [
    call("bash", { command: "echo hi" }),
    { error: { status: 503, message: "overloaded" } },
    { text: "ok" },
  ];
  const ours = jsonLines((await w.run(["--mode", "json", "go"], script)).stdout);
  const order = (records) =>
    records
      .filter(({ type }) => !type.endsWith("_update"))
      .map((record) => `${record.type} ${record.message?.role ?? ""}`);
  expect(order(ours)).toEqual(order(recording("json-mode.jsonl")));
});
