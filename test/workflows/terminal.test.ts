import { expect, test } from "bun:test";
import { dialog } from "../dock/drive.ts";
import { TestTerminal } from "../support/terminal.ts";
import { Flows } from "./support.ts";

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
