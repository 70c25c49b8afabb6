// Records `npm run demo` for the README. Build dist/atomic first.
// usage: bun scripts/record-demo.ts

import { join } from "node:path";
import { TestTerminal } from "../test/support/terminal.ts";
import { Workspace } from "../test/support/workspace.ts";
import { ROOT } from "./build/root.ts";
import { PAPERS } from "./screenshots/cells.ts";
import { Recording } from "./screenshots/recording.ts";

const FRAME_MS = 200;
const READING_MS = 3_000;

using workspace = new Workspace();
const terminal = new TestTerminal(workspace, [], {
  command: [process.execPath, join(ROOT, "examples/demo/run.ts")],
  columns: 88,
  rows: 30,
  env: { COLORTERM: "truecolor" },
});
await terminal.shows("scripted-1");

const recording = new Recording(terminal.emulator, PAPERS.dark);
const camera = setInterval(() => recording.addFrame(), FRAME_MS);
await terminal.until("the answer", () => terminal.screen().includes("The test says"), 30_000);
await terminal.hides("to stop");
await Bun.sleep(READING_MS);
clearInterval(camera);

await terminal.submit("/quit");
await terminal.exited;
await Bun.write(join(ROOT, "docs/images/demo.svg"), recording.toSvg("atomic fixes a failing test", FRAME_MS));
