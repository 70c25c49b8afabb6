import { expect, test } from "bun:test";
import { Terminal as Emulator } from "@xterm/headless";
import * as fc from "fast-check";
import InkOutput from "../../node_modules/ink/build/output.js";
import Output from "../../scripts/build/ink-output.ts";
import { Workspace } from "../support/workspace.ts";
import { dialog, editorHolds, open } from "./drive.ts";

const BROWSER = `${import.meta.dir}/../../examples/extensions/file-browser.tsx`;

test("a full screen of the kit fills the window, scrolls, takes the mouse and follows a resize", async () => {
  using w = new Workspace();
  for (let n = 10; n < 50; n++)
    w.write(`f${n}.txt`, Array.from({ length: n * 5 }, (_, y) => `${n}:${y + 1}`).join("\n"));
  await Bun.$`git init -q && git add .`.cwd(w.project);
  const t = await open(w, ["-e", BROWSER]);
  await t.submit("/browse");
  await t.shows("10:1");
  t.press("down", "down", "pageDown");
  await t.shows("12:18");
  expect(t.screen()).toMatchSnapshot();
  t.click(t.locate("f15.txt"));
  await t.shows("15:1");
  t.mouse("wheelDown", t.locate("15:2"));
  await t.shows("lines 4-");
  t.resize(40, 8);
  await t.shows("lines 4-8 of 75");
  t.type("f4");
  t.press("down", "enter");
  await editorHolds(t, "@f41.txt");
});

test("a pane asks only for the rows in sight, and a question waits for the one before it", async () => {
  using w = new Workspace();
  w.config(
    "extensions/probe.tsx",
    `import { Dialog, ScrollPane } from "atomic-agent/ui";
    let made = 0;
    const rows = { length: 1e9, slice: (from, to) => Array.from({ length: to - from }, (_, y) => (made++, "row " + (from + y))) };
    export default (pi) => pi.registerCommand("probe", { async handler(_args, { ui }) {
      void ui.confirm("First", "");
      await ui.custom(() => <Dialog title="Second"><ScrollPane rows={rows} /></Dialog>, { question: true });
      ui.notify(made < 500 ? "few rows made" : "too many: " + made);
    } });`,
  );
  const t = await open(w);
  await t.submit("/probe");
  await dialog(t, "First");
  t.press("n");
  await dialog(t, "Second");
  t.press("end");
  await t.shows("row 999999999");
  t.press("escape");
  await t.shows("few rows made");
});

test("the binary's compositor draws the cells that Ink's own does", async () => {
  const piece = fc.constantFrom("ab", " ", "日", "\n", "\x1b[31mred\x1b[39m", "\x1b[1m", "\x1b[22m", "\x1b[48;5;4m");
  const cell = fc.nat(12);
  const write = fc.record({
    x: cell,
    y: fc.nat(3),
    text: fc.array(piece, { maxLength: 6 }).map((pieces) => pieces.join("")),
    clip: fc.option(fc.record({ x1: fc.nat(5), x2: fc.integer({ min: 6, max: 14 }), y1: fc.nat(1), y2: fc.nat(4) })),
  });
  const cellsOf = async (Compositor, writes) => {
    const output = new Compositor({ width: 40, height: 4 });
    for (const { x, y, text, clip } of writes) {
      if (clip) output.clip(clip);
      output.write(x, y, text, { transformers: [] });
      if (clip) output.unclip();
    }
    const emulator = new Emulator({ cols: 40, rows: 4, allowProposedApi: true, convertEol: true });
    await new Promise<void>((resolve) => emulator.write(output.get().output, resolve));
    return Array.from({ length: 4 * 40 }, (_, at) => {
      const drawn = emulator.buffer.active.getLine(Math.floor(at / 40))!.getCell(at % 40)!;
      // Half of a wide character is a space in both, but only Ink keeps its colours.
      return (
        drawn.getChars().trim() && [drawn.getChars(), drawn.getFgColor(), drawn.getBgColor(), drawn.isBold()].join()
      );
    });
  };
  const agree = async (writes) => expect(await cellsOf(Output, writes)).toEqual(await cellsOf(InkOutput, writes));
  await fc.assert(fc.asyncProperty(fc.array(write, { maxLength: 5 }), agree), { seed: 1, numRuns: 100 });
});
