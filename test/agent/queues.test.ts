import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { Rpc } from "../support/rpc.ts";
import { call, until, Workspace } from "../support/workspace.ts";

/** A run that stays inside a tool until `release` is called. */
async function busy(w) {
  const rpc = new Rpc(w);
  w.model.play([call("bash", { command: "touch started; until [ -e go ]; do sleep 0.02; done" })]);
  await rpc.send("prompt", { message: "start" });
  await until("the tool to start", () => existsSync(`${w.project}/started`));
  const release = () => {
    w.write("go", "");
    return rpc.event("agent_settled");
  };
  return { rpc, release };
}

/** The user messages that each request added. */
function deliveries(w) {
  const said = w.model.requests.map(({ messages }) =>
    messages.filter(({ role }) => role === "user").map(({ text }) => text),
  );
  return said.map((texts, index) => texts.slice(said[index - 1]?.length ?? 0));
}

test.each([
  ["one-at-a-time", [["start"], ["s1"], ["s2"], ["f1"], ["f2"]]],
  ["all", [["start"], ["s1", "s2"], ["f1", "f2"]]],
])("steering comes after the tool and follow-ups after the answer: %s", async (mode, expected) => {
  using w = new Workspace({ settings: { steeringMode: mode, followUpMode: mode } });
  const { rpc, release } = await busy(w);
  for (const [type, message] of [
    ["follow_up", "f1"],
    ["steer", "s1"],
    ["follow_up", "f2"],
    ["steer", "s2"],
  ])
    await rpc.send(type, { message });
  await release();
  expect(deliveries(w)).toEqual(expected);
});

test("an abort holds the queue, and the next prompt lets it go once", async () => {
  using w = new Workspace();
  const { rpc } = await busy(w);
  await rpc.send("steer", { message: "s" });
  await rpc.send("follow_up", { message: "f" });
  await rpc.send("abort");
  expect((await rpc.send("get_state")).data).toMatchObject({ isStreaming: false, pendingMessageCount: 2 });
  await rpc.prompt("next");
  expect(deliveries(w)).toEqual([["start"], ["next", "s"], ["f"]]);
});

test("a paused queue outlasts the run, and resuming it starts another", async () => {
  using w = new Workspace();
  const { rpc, release } = await busy(w);
  await rpc.send("pause_queued_messages");
  await rpc.send("follow_up", { message: "f" });
  await release();
  const from = rpc.records.length;
  expect((await rpc.send("resume_queued_messages")).data).toEqual({ released: true });
  await rpc.event("agent_settled", from);
  expect(deliveries(w)).toEqual([["start"], [], ["f"]]);
});

test("a command that the user runs meanwhile never comes between a call and its result", async () => {
  using w = new Workspace();
  const { rpc, release } = await busy(w);
  await rpc.send("bash", { command: "echo SHOWN" });
  await rpc.send("bash", { command: "echo HIDDEN", excludeFromContext: true });
  await release();
  expect(w.model.last.messages.map(({ role }) => role)).toEqual(["user", "assistant", "tool", "user"]);
  expect(w.model.last.raw).toContain("SHOWN");
  expect(w.model.last.raw).not.toContain("HIDDEN");
});

test("an interrupt stops the turn and is answered in the same run", async () => {
  using w = new Workspace();
  w.config(
    "extensions/urgent.ts",
    `export default (pi) => pi.registerCommand("urgent", { handler: () => pi.sendMessage({ customType: "x", content: "NOW", display: true }, { deliverAs: "interrupt" }) });`,
  );
  const { rpc } = await busy(w);
  await rpc.send("prompt", { message: "/urgent" });
  expect(await rpc.event("agent_settled")).toMatchObject({ aborted: false });
  expect(deliveries(w)).toEqual([["start"], ["NOW"]]);
});

/** An extension that reads each message until the file `read` exists. */
function slowReader(w) {
  const source = `import { existsSync } from "node:fs";
    export default (pi) => pi.on("input", async () => { while (!existsSync("read")) await Bun.sleep(10); });`;
  return ["-e", w.write("slow.ts", source)];
}

test("an abort reaches a prompt and a follow-up that an extension is still reading", async () => {
  using w = new Workspace();
  const rpc = new Rpc(w, slowReader(w));
  const accepted = [rpc.send("prompt", { message: "start" }), rpc.send("follow_up", { message: "f" })];
  await rpc.send("abort");
  w.write("read", "");
  await Promise.all(accepted);
  expect(await rpc.event("agent_settled")).toMatchObject({ aborted: true });
  expect((await rpc.send("get_state")).data).toMatchObject({ isStreaming: false, pendingMessageCount: 1 });
  expect(w.model.requests).toEqual([]);

  await rpc.prompt("again");
  expect(deliveries(w).flat().join()).toContain("again");
});

test("an input handler that aborts does not stop its own prompt", async () => {
  using w = new Workspace();
  w.config("extensions/stop.ts", `export default (pi) => pi.on("input", (_, ctx) => ctx.abort());`);
  expect(await w.run(["-p", "go"])).toMatchObject({ code: 0, stdout: "done\n" });
});

test.concurrent.each(["before_agent_start", "context", "turn_start", "tool_call"])(
  "an abort ends a run whose %s handler never returns",
  async (event) => {
    using w = new Workspace();
    const hang = `(_, ctx) => new Promise(() => ctx.ui.notify("hanging"))`;
    w.config("extensions/hang.ts", `export default (pi) => pi.on("${event}", ${hang});`);
    w.model.play([call("write", { path: "unguarded", content: "" })]);
    const rpc = new Rpc(w);
    await rpc.send("prompt", { message: "go" });
    await rpc.event("extension_ui_request");
    await rpc.send("abort");
    expect(await rpc.event("agent_settled")).toMatchObject({ aborted: true });
    expect(() => w.text("unguarded")).toThrow();
  },
);

test.concurrent.each(["tool_result", "turn_end"])("an abort also passes a hung %s handler", async (event) => {
  using w = new Workspace();
  w.config(
    "extensions/hang.ts",
    `export default (pi) => pi.on("${event}", (_, ctx) => new Promise(() => ctx.ui.notify("hanging")));`,
  );
  w.model.play([call("bash", { command: "true" })]);
  const rpc = new Rpc(w);
  await rpc.send("prompt", { message: "go" });
  await rpc.event("extension_ui_request");
  await rpc.send("abort");
  expect(await rpc.event("agent_settled")).toMatchObject({ aborted: true });
});
