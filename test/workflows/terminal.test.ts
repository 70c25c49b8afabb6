import { test } from "bun:test";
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
  await terminal.shows(/\? flow \w{8} {2}Ship it\?/);

  terminal.type(F2);
  await terminal.shows(/✓ draft.*\n.*› \? confirm/);
  for (const key of ["escape", "enter"]) {
    terminal.press("enter");
    await terminal.shows("› Yes");
    terminal.press(key);
    await terminal.shows("p pause");
  }
  await terminal.shows("out: true");
  await terminal.hides("F2 to watch");
});
