import { expect, test } from "bun:test";
import { Rpc } from "../support/rpc.ts";
import { jsonLines, Workspace } from "../support/workspace.ts";

const overloaded = { error: { status: 503, message: "overloaded" } };
const quickRetries = { retry: { baseDelayMs: 1 } };

function withSpareModel(w) {
  const models = [{ id: "scripted-1" }, { id: "spare" }];
  w.config("models.json", {
    providers: { scripted: { baseUrl: `${w.model.url}/v1`, api: "openai-completions", apiKey: "k", models } },
  });
}
const modelOf = ({ raw }) => JSON.parse(raw).model;

test("a retry's events come in pi's order, and the failed attempt stays in the file but not in the context", async () => {
  using w = new Workspace({ settings: quickRetries });
  const { stdout } = await w.run(["--mode", "json", "go"], [overloaded, { text: "ok" }]);
  const types = jsonLines(stdout)
    .map(({ type }) => type)
    .filter((type) => /^(agent|auto|entry)/.test(type));
  expect(types).toEqual([
    "agent_start",
    "agent_end",
    "auto_retry_start",
    "entry_appended",
    "agent_start",
    "auto_retry_end",
    "agent_end",
    "agent_settled",
  ]);
  expect(w.text(w.sessionFiles()[0]!)).toContain("overloaded");
  expect(w.model.last.messages).toHaveLength(1);
});

test.each([["-p"], ["--mode", "json"]])("there is one retry layer, and giving up exits 1: %s", async (...mode) => {
  using w = new Workspace({ settings: quickRetries });
  const { code, stderr } = await w.run([...mode, "go", "never sent"], () => overloaded);
  expect([code, w.model.requests.length]).toEqual([1, 4]);
  expect(stderr).toContain("Retry 3 of 3");
});

test("a limit that resets in hours fails now", async () => {
  using w = new Workspace({ settings: quickRetries });
  const limited = { error: { status: 429, message: "slow down", headers: { "retry-after": "7200" } } };
  const { code, stderr } = await w.run(["-p", "go"], () => limited);
  expect([code, w.model.requests.length]).toEqual([1, 1]);
  expect(stderr).toMatch(/slow down/);
});

test("an empty reply is never passed off as finished work", async () => {
  using w = new Workspace({ settings: quickRetries });
  expect(await w.run(["-p", "go"], () => ({}))).toMatchObject({ code: 1, stdout: "" });
});

test("a silent stream is ended by the idle limit and retried", async () => {
  using w = new Workspace({ settings: { ...quickRetries, httpIdleTimeoutMs: "1s" } });
  const outcome = await w.run(["-p", "go"], [{ text: "half of it ".repeat(9), fault: "stall" }, { text: "whole" }]);
  expect(outcome).toMatchObject({ code: 0, stdout: "whole\n" });
});

test("an answer that stays cut off is printed, with a warning and exit code 1", async () => {
  using w = new Workspace();
  const { code, stdout, stderr } = await w.run(["-p", "go"], () => ({ text: "half", truncated: true }));
  expect({ code, stdout }).toEqual({ code: 1, stdout: "half\n" });
  expect(stderr).toContain("output limit");
});

test("the wait before a retry can be cancelled", async () => {
  using w = new Workspace({ settings: { retry: { baseDelayMs: 50_000 } } });
  const rpc = new Rpc(w);
  w.model.play([overloaded]);
  await rpc.send("prompt", { message: "go" });
  await rpc.event("auto_retry_start");
  await rpc.send("abort_retry");
  expect(await rpc.event("auto_retry_end")).toMatchObject({ success: false, attempt: 1 });
  await rpc.event("agent_settled");
  expect(w.model.requests).toHaveLength(1);
});

test("a fallback model carries the run on, and the next prompt tries the user's own first", async () => {
  using w = new Workspace({ settings: { fallbackModels: ["scripted/spare"] } });
  withSpareModel(w);
  const rpc = new Rpc(w);
  w.model.play([{ error: { status: 401, message: "bad key" } }]);
  await rpc.prompt("one");
  await rpc.prompt("two");
  expect(w.model.requests.map(modelOf)).toEqual(["scripted-1", "spare", "scripted-1"]);
  expect(await rpc.event("model_fallback_end")).toMatchObject({
    success: true,
    from: "scripted/scripted-1",
    to: "scripted/spare",
  });
});

test("a fallback model does not outlast its session, whether that is resumed or replaced", async () => {
  using w = new Workspace({ settings: { fallbackModels: ["scripted/spare"] } });
  withSpareModel(w);
  const outage = [{ error: { status: 401, message: "bad key" } }];
  await w.run(["-p", "one"], outage);
  const rpc = new Rpc(w, ["-c"]);
  w.model.play(outage);
  await rpc.prompt("two");
  await rpc.send("new_session");
  await rpc.prompt("three");
  expect(w.model.requests.map(modelOf)).toEqual(["scripted-1", "spare", "scripted-1", "spare", "scripted-1"]);
});

test("each fallback is tried once", async () => {
  using w = new Workspace({ settings: { fallbackModels: ["scripted/spare", "scripted/scripted-1"] } });
  withSpareModel(w);
  const { code } = await w.run(["-p", "go"], () => ({ error: { status: 401, message: "bad key" } }));
  expect([code, w.model.requests.map(modelOf)]).toEqual([1, ["scripted-1", "spare"]]);
});
