import { expect, test } from "bun:test";
import { dialog, open } from "../dock/drive.ts";
import { TestTerminal } from "../support/terminal.ts";
import { call } from "../support/workspace.ts";
import { eventually, Flows, promptOf } from "./support.ts";

const F2 = "\x1bOQ";

test("a question waits below the editor until it is opened, and Escape does not answer it", async () => {
  using w = new Flows();
  w.define(
    "flow",
    `await ctx.task("draft", { prompt: "P" }); return { out: await ctx.ui.confirm("Ship \\x1b[2Jit?") };`,
  );
  const terminal = new TestTerminal(w);
  await terminal.ready();
  await terminal.submit("/workflow run flow");
  await terminal.shows(/\? flow {2}Ship it\?/);

  terminal.type(F2);
  await terminal.shows(/✓ draft.*\n.*› ╰─ \? confirm/);
  for (const key of ["escape", "enter"]) {
    terminal.press("enter");
    await terminal.shows("› Yes");
    terminal.press(key);
    await terminal.shows("p pause");
  }
  await terminal.shows("out: true");
  await terminal.hides("F2 to watch");
});

test("/reload asks before it pauses a run", async () => {
  using w = new Flows();
  w.define("flow", `await ctx.tool("a", {}, ({ signal }) => fileAppears("never", signal));`);
  const terminal = new TestTerminal(w, ["/workflow run flow"]);
  await terminal.shows(/● flow {2}a/);
  await terminal.submit("/reload");
  await terminal.shows("That pauses flow.");
  terminal.type("y");
  await terminal.hides("F2 to watch");
  await eventually("the pause", async () => (await w.runs())[0].status === "paused");
});

test("stages are drawn as a graph, and a gate shows its whole question and the results before it", async () => {
  using w = new Flows();
  w.define(
    "flow",
    `await ctx.tool("plan", {}, async () => (await Bun.sleep(5), "planned"));
    await Promise.all(["api", "db"].map((name) => ctx.tool("check " + name, {}, async () => (await Bun.sleep(150), { drops: [name] }))));
    await ctx.ui.confirm("Apply these changes, which cannot be taken back once the migration has run against the production database?");
    return { out: true };`,
  );
  const terminal = new TestTerminal(w, ["/workflow run flow"], { columns: 80, rows: 40 });
  await terminal.shows("F2 to answer");
  terminal.type(F2);
  const board = await dialog(terminal, "flow", "Result of");
  expect(board.replace(/^.*\n/, "").replace(/ +[\d.]+m?s$/gm, "")).toMatchSnapshot();
  terminal.press("enter");
  expect(await dialog(terminal, "Question")).toMatchSnapshot();
});

test("subagents, workflows and jobs are one list, and their notices show nothing that is meant for the model", async () => {
  using w = new Flows();
  w.define("flow", `await ctx.ui.confirm("Ship it?"); return { out: { shipped: ["api"] } };`);
  const released = Promise.withResolvers<void>();
  const steps = [
    call("subagent", { agent: "debugger", task: "Find **the** cause" }),
    call("bash", { command: "sleep 60", background: true }),
  ];
  w.model.play(async (request) => {
    if (promptOf(request) === "go") return steps.shift() ?? { text: "Started." };
    if (promptOf(request).includes("<subagent")) return { text: "Noted." };
    await released.promise;
    return { text: "## Cause\n\n- a **stale** cache" };
  });
  const t = await open(w, ["go"], { rows: 40 });
  const steady = (text: string) => text.replace(/ {2,}(\d.* · )?([\da-f]{8}|job 1)$| [\da-f]{8}$/gm, "");
  await t.shows("Started.");
  await t.submit("/workflow run flow");
  await t.shows(/Ship it\?.*\n.*thinking/);
  expect(steady(/^ \? flow.*\n.*\n.*/m.exec(t.screen())![0])).toMatchSnapshot();
  expect(t.screen()).toMatch(/● bash sleep 60 · job 1, in the background.*\n\n/);

  await t.submit("/tasks");
  expect(steady(await dialog(t, "Tasks"))).toMatchSnapshot();
  for (const next of ["? confirm", "› Yes", "out: "]) {
    t.press("enter");
    await t.shows(next);
  }
  await dialog(t, "flow");
  t.press("escape");
  await dialog(t, "Tasks", "✓ flow");
  t.press("escape");
  released.resolve();
  await t.shows("Noted.");
  await t.hides("to stop");
  t.press("ctrl+o");
  await t.shows("• a stale cache");
  expect(steady(/● Workflow flow.*stale cache/s.exec(t.screen())![0].replace(/ *┃$| +│$/gm, ""))).toMatchSnapshot();
  await t.submit("/tree");
  expect(await dialog(t, "Session tree")).toMatchSnapshot();
});
