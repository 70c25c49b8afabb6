// Photographs the main screens of dist/atomic, dark and light. It needs Chromium on PATH.
// usage: bun scripts/screenshots/run.ts <folder> [COLUMNSxROWS...]

import { join } from "node:path";
import { type Browser, chromium } from "playwright-core";
import { TestTerminal } from "../../test/support/terminal.ts";
import { Workspace } from "../../test/support/workspace.ts";
import { PAPERS, type Paper } from "./cells.ts";
import { photograph } from "./photograph.ts";
import { addWork, LAST_WORDS, PROMPT, setScene } from "./scene.ts";

async function tour(browser: Browser, folder: string, size: string, theme: string, paper: Paper): Promise<void> {
  using workspace = new Workspace({ contextWindow: 200_000, settings: { theme } });
  setScene(workspace);
  const [columns = 80, rows = 24] = size.split("x").map(Number);
  const env = { COLORTERM: "truecolor", HOME: workspace.root };
  const terminal = new TestTerminal(workspace, ["--approve"], { columns, rows, env });
  const shoot = (name: string): Promise<void> =>
    photograph(browser, terminal.emulator, paper, join(folder, `${name}-${size}-${theme}.png`));

  await terminal.ready();
  await shoot("start");
  await terminal.submit(PROMPT);
  await terminal.shows(LAST_WORDS);
  await terminal.hides("to stop");
  await shoot("conversation");
  terminal.press("ctrl+x", "f");
  terminal.type("never waits");
  await terminal.shows("Find never waits");
  await shoot("search");
  terminal.press("escape", "ctrl+end", "ctrl+x", "p");
  await terminal.shows("Type to search");
  await shoot("palette");
  terminal.press("escape");
  await terminal.hides("Type to search");
  addWork(workspace);
  await terminal.submit("/diff uncommitted");
  await terminal.shows("hunk 1/");
  terminal.press("right", ...Array(9).fill("down"), "enter");
  terminal.type("Should this stop on a 4xx too?");
  terminal.press("enter");
  await terminal.shows("1 comment");
  await shoot("review");
}

const [folder, ...sizes] = process.argv.slice(2);
const executablePath = Bun.which("chromium") ?? Bun.which("chromium-browser");
if (!folder || !executablePath) throw new Error("Name a folder for the pictures, and have Chromium on PATH.");
const browser = await chromium.launch({ executablePath });
try {
  for (const size of sizes.length > 0 ? sizes : ["80x24", "160x50"]) {
    for (const [theme, paper] of Object.entries(PAPERS)) await tour(browser, folder, size, theme, paper);
  }
} finally {
  await browser.close();
}
