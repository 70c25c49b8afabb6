// Answers as models and servers really give them.

import { describe, expect, test } from "bun:test";
import { parseArguments } from "../../src/providers/request/tool-arguments.ts";
import { isUnparsedCall } from "../../src/providers/request/unparsed-call.ts";
import { call, Workspace } from "../support/workspace.ts";
import { HELLO, Sandbox, sse, WEATHER } from "./sandbox.ts";

async function answerOf(api: string, events: object[]) {
  using sandbox = new Sandbox();
  const baseUrl = sandbox.serve(() => sse(...events));
  const runtime = sandbox.runtime({ mine: { baseUrl, api, apiKey: "k", models: [{ id: "m" }] } });
  return (await runtime.complete(runtime.find("mine", "m")!, { ...HELLO, tools: [WEATHER] })).message;
}

describe("arguments", () => {
  test.each([
    ["one\ttwo\nthree\r\n\x1b", "one\ttwo\nthree\r\n\x1b"],
    [String.raw`use Acme\Models\User;\nclass A`, "use Acme\\Models\\User;\nclass A"],
    [String.raw`\d+\.\d \"q\" \\ \u00e9 \user`, String.raw`\d+\.\d "q" \ é \user`],
    ["make \\\n  all", "make \\\n  all"],
  ])("%p has one meaning", (written, meant) => {
    expect(parseArguments(`{\n\t"a": "${written}"\n}`)).toEqual({ arguments: { a: meant } });
  });

  test.each([String.raw`C:\Users\new`, String.raw`C:\temp\data`, String.raw`\bid\d`, "C:\\Users\\"])(
    "%p has two, and is refused",
    (written) => expect(parseArguments(`{"a":"${written}"}`).argumentsError).toBeString(),
  );

  test("JSON that is cut off anywhere is refused, whatever else is mended in it", () => {
    const json = '{"path":"a\\d","edits":[{"text":"if (a) {\n\t\\"}\\"\n}"}],"n":12}';
    expect(parseArguments(json).argumentsError).toBeUndefined();
    for (let length = 1; length < json.length; length++) {
      expect(parseArguments(json.slice(0, length))).toEqual({ arguments: {}, argumentsError: expect.any(String) });
    }
  });

  const item = { type: "function_call", id: "f", call_id: "c", name: "weather", arguments: "" };
  const whole = { ...item, arguments: '{"city":"Oslo"}' };
  const at = (type: string, rest: object) => ({ type: `response.${type}`, output_index: 0, ...rest });
  const argumentsDone = at("function_call_arguments.done", { item_id: "f", arguments: whole.arguments });
  test.each([
    ["arguments.done", [argumentsDone, at("output_item.done", { item: { ...item, arguments: "{}" } })], []],
    ["output_item.done", [at("output_item.done", { item: whole })], []],
    ["response.completed", [], [whole]],
  ])("Responses may give them only in %s", async (_, events, output) => {
    const completed = { type: "response.completed", response: { status: "completed", output } };
    const { content } = await answerOf("openai-responses", [at("output_item.added", { item }), ...events, completed]);
    expect(content).toMatchObject([{ arguments: { city: "Oslo" } }]);
  });
});

test.each([
  ["\n<think>a < b</think>\n\nfix", [{ thinking: "a < b" }, { text: "fix" }]],
  ["<thinking>a</thinking>fix", [{ thinking: "a" }, { text: "fix" }]],
  ["<think></think>\nfix", [{ text: "fix" }]],
  ["Use <think>a</think>", [{ text: "Use <think>a</think>" }]],
  [" <thing>", [{ text: " <thing>" }]],
  ["<th", [{ text: "<th" }]],
])("only a leading think block is thinking, however %p is split", async (text, content) => {
  for (const pieces of [[text], [...text], text.match(/.{1,5}/gs)!]) {
    const deltas = pieces.map((piece) => ({ choices: [{ delta: { content: piece } }] }));
    const message = await answerOf("openai-completions", [...deltas, { choices: [{ finish_reason: "stop" }] }]);
    expect(message.content).toMatchObject(content);
  }
});

describe("a call that is written as text", () => {
  test.each([
    ['I will look.\n<tool_call>\n{"name": "weather", "arguments": {}}\n</tool_call>', true],
    ["<function=weather>\n<parameter=city>Oslo</parameter>\n</function>", true],
    ['<minimax:tool_call>\n<invoke name="weather">', true],
    ['[TOOL_CALLS]weather[ARGS]{"city":"Oslo"}', true],
    ["<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>weather<｜tool▁sep｜>{}", true],
    ['```json\n{"name": "weather", "parameters": {"city": "Oslo"}}\n```', true],
    ['Qwen writes:\n```\n<tool_call>{"name": "weather"}</tool_call>\n```', false],
    ["It parses `<tool_call>` for weather.", false],
    ["The <tool_call> tag wraps weather calls.", false],
    ['{"name": "Ann", "arguments": []}', false],
  ])("%p: %p", (text, expected) => expect(isUnparsedCall(text, [WEATHER])).toBe(expected));

  const text = '<tool_call>\n{"name": "bash", "arguments": {"command": "true"}}\n</tool_call>';

  test("goes back to the model, and is never the printed answer", async () => {
    using w = new Workspace();
    expect(await w.run(["-p", "go"], [{ text }, { text: "ok" }])).toMatchObject({ code: 0, stdout: "ok\n" });
    expect(w.model.last.messages.at(-1)!.text).toContain(text);
  });

  test("fails the run if the model keeps doing it", async () => {
    using w = new Workspace();
    const { code, stdout, stderr } = await w.run(["-p", "go"], () => ({ text }));
    expect([code, stdout, w.model.requests.length]).toEqual([1, "", 3]);
    expect(stderr).toContain("wrote a tool call as text");
  });
});

test("an empty reply after a tool's result is asked about once, and is no failure", async () => {
  using w = new Workspace({ api: "anthropic-messages" });
  const { code, stderr } = await w.run(["-p", "go"], [call("bash", { command: "true" }), {}, {}]);
  expect([code, w.model.requests.length, w.model.rejections]).toEqual([0, 3, []]);
  expect(w.model.last.raw).toContain("Your reply was empty");
  expect(stderr).toContain("ended its turn without a reply");
});

test("arguments that were encoded twice are read, unless they were cut off", () => {
  expect(parseArguments(JSON.stringify('{"a":1}'))).toEqual({ arguments: { a: 1 } });
  expect(parseArguments(JSON.stringify('{"a":1')).argumentsError).toBeString();
});
