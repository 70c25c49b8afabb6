import { describe, expect, test } from "bun:test";
import { Rpc } from "../support/rpc.ts";
import { call, until } from "../support/workspace.ts";
import { eventually, Flows, promptOf, STALL } from "./support.ts";

const GATED = `return { out: await ctx.ui.confirm("Ship it?") };`;

function dialog(rpc: Rpc, method: string) {
  return until(`a ${method} dialog`, () => rpc.records.find((record) => record.method === method));
}

function reply(rpc: Rpc, { id }: { id: string }, fields: object): void {
  rpc.write(JSON.stringify({ type: "extension_ui_response", id, ...fields }));
}

function notices(rpc: Rpc) {
  return rpc.records.filter(({ type, message }) => type === "message_end" && message.customType === "workflow-notice");
}

describe.concurrent("workflows in a chat", () => {
  test("print mode waits for the run, and the model can read its stages", async () => {
    using w = new Flows();
    w.define("flow", `return { out: (await ctx.task("only", { prompt: "INNER" })).text };`);
    let runId = "";
    const { code } = await w.run(
      ["-p", "go"],
      [
        call("workflow", { action: "run", workflow: "flow" }),
        { text: "INNER_DONE" },
        ({ result }) => {
          runId = result.match(/run (\w{8})/)![1];
          return call("workflow", { action: "transcript", runId, stageId: "only" });
        },
      ],
    );
    expect(code).toBe(0);
    expect(w.model.requests[2].result).toMatch(/completed.*"out": "INNER_DONE"/s);
    expect(w.model.last.result).toContain("[user] INNER\n[agent] INNER_DONE");
  });

  test("a workflow that is written or changed during the session is found as it now is", async () => {
    using w = new Flows();
    const writeAndRun = (out: string) => () => {
      w.define("fresh", `return { out: "${out}" };`);
      return call("workflow", { action: "run", workflow: "fresh" });
    };
    await w.run(["-p", "go"], [writeAndRun("FIRST"), writeAndRun("SECOND")]);
    expect(w.model.requests.map(({ result }) => result.match(/FIRST|SECOND/)?.[0])).toEqual([
      undefined,
      "FIRST",
      "SECOND",
    ]);
  });

  test("with nobody to ask, a gate parks the run, the model cannot answer it, and the exit code says so", async () => {
    using w = new Flows();
    w.define("flow", GATED);
    const { code, stderr } = await w.run(
      ["-p", "go"],
      [
        call("workflow", { action: "run", workflow: "flow" }),
        ({ result }) => call("workflow", { action: "answer", runId: result.match(/run (\w{8})/)![1], response: "yes" }),
      ],
    );
    const [{ id, status }] = await w.runs();
    expect([code, status, stderr]).toEqual([1, "awaiting_input", expect.stringContaining(id)]);
    expect(w.model.last.result).toContain("Only the user may answer");
  });

  test("/workflow asks for missing inputs and for answers, and notifies the chat once without a turn", async () => {
    using w = new Flows();
    w.define("flow", `return { out: [ctx.inputs.what, await ctx.ui.confirm("Ship it?")] };`, {
      spec: "inputs: { what: Type.String() },",
    });
    const rpc = new Rpc(w);
    const sent = rpc.send("prompt", { message: "/workflow flow" });
    reply(rpc, await dialog(rpc, "input"), { value: "this" });
    await sent;
    reply(rpc, await dialog(rpc, "select"), { value: "Yes" });

    await until("the notice", () => notices(rpc).length);
    expect(notices(rpc).map(({ message }) => message.details.outputs)).toEqual([{ out: ["this", true] }]);
    expect(w.model.requests).toEqual([]);
  });

  test("the model's answer counts once the user agrees, and the run's end gives the model a turn", async () => {
    using w = new Flows();
    w.define("flow", GATED);
    const rpc = new Rpc(w);
    w.model.play([call("workflow", { action: "run", workflow: "flow" })]);
    await rpc.prompt("go");
    reply(rpc, await dialog(rpc, "select"), { cancelled: true });
    const [{ id }] = await w.runs();

    w.model.play([call("workflow", { action: "answer", runId: id, response: "yes" })]);
    await rpc.send("prompt", { message: "say yes" });
    reply(rpc, await dialog(rpc, "confirm"), { confirmed: true });
    await until("the model to be told", () => /not from the user.*"out": true/s.test(promptOf(w.model.last)));
  });

  test("a verb with no id means this session's run, and one with a wrong id never does", async () => {
    using w = new Flows();
    w.define("flow", `await ctx.task("a", { prompt: "A" });`);
    w.model.play([STALL]);
    const rpc = new Rpc(w);
    await rpc.send("prompt", { message: "/workflow flow" });
    await until("the task", () => w.model.requests.length);
    for (const verb of ["quit abc123", "pause", "resume"]) await rpc.send("prompt", { message: `/workflow ${verb}` });
    await until("both notices", () => notices(rpc).length === 2);
    expect(notices(rpc).map(({ message }) => message.details.status)).toEqual(["paused", "completed"]);
  });

  test("a prompt that follows /workflow in print mode is told its outputs", async () => {
    using w = new Flows();
    w.define("flow", `return { out: "THE_OUTPUT" };`);
    await w.run(["-p", "/workflow flow", "explain"]);
    expect(w.model.requests.map(({ raw }) => raw.includes("THE_OUTPUT"))).toEqual([true]);
  });

  test("a run is paused when its session ends, and another session resumes it", async () => {
    using w = new Flows();
    w.define("flow", `await ctx.task("a", { prompt: "A" });`);
    w.model.play([STALL]);
    const first = new Rpc(w);
    await first.send("prompt", { message: "/workflow flow" });
    await until("the task", () => w.model.requests.length);
    await first.child.stdin.end();
    await first.child.exited;
    const [{ id, status }] = await w.runs();
    expect(status).toBe("paused");

    await new Rpc(w).send("prompt", { message: `/workflow resume ${id.slice(0, 8)}` });
    await eventually("its end", async () => (await w.runs(id)).status === "completed");
  });
});
