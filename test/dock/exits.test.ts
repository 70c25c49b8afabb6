import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { TestTerminal } from "../support/terminal.ts";
import { call, until, Workspace } from "../support/workspace.ts";
import { converse, editorHolds, launch, open } from "./drive.ts";

function expectRestored({ emulator }: TestTerminal): void {
  const { mouseTrackingMode, bracketedPasteMode, sendFocusMode } = emulator.modes;
  expect([emulator.buffer.active.type, mouseTrackingMode, bracketedPasteMode, sendFocusMode]).toEqual([
    "normal",
    "none",
    false,
    false,
  ]);
}

function isAlive(pid: number): boolean {
  const state = Bun.spawnSync([
    "sh",
    "-c",
    `cat /proc/${pid}/stat 2>/dev/null || ps -o stat= -p ${pid}`,
  ]).stdout.toString();
  return state !== "" && !/(^|\) )Z/.test(state);
}

/** Starts a tool whose grandchild would run for a minute, and gives that one's process id. */
async function startSleeper(w: Workspace): Promise<[TestTerminal, number]> {
  w.model.play([call("bash", { command: "sleep 60 & echo $! > pid; wait" })]);
  const t = await open(w, ["go"]);
  return [t, (await t.until("the tool", () => existsSync(join(w.project, "pid")) && Number(w.text("pid")))) as number];
}

test("Ctrl+D deletes while there is text, then quits and says how to go on", async () => {
  using w = new Workspace();
  const t = await open(w);
  await converse(t, "hello", "done");
  t.type("x");
  t.press("home", "ctrl+d");
  t.type("y");
  await editorHolds(t, "y");
  t.press("backspace", "ctrl+d");
  expect(await t.exited).toBe(0);
  expectRestored(t);
  const [, id] = /atomic --session (\S+)/.exec(t.scrollback())!;
  await w.run(["--session", id!, "-p", "again"]);
  expect(w.model.last.messages[0]!.text).toBe("hello");
});

test("SIGTERM restores the terminal and stops a running tool", async () => {
  using w = new Workspace();
  const [t, pid] = await startSleeper(w);
  t.child.kill("SIGTERM");
  expect(await t.exited).toBe(143);
  expectRestored(t);
  await until("the tool to end", () => !isAlive(pid));
});

test("a closed terminal ends the agent and its tools", async () => {
  using w = new Workspace();
  const [t, pid] = await startSleeper(w);
  t.child.terminal!.close();
  expect(await t.child.exited).toBe(129);
  await until("the tool to end", () => !isAlive(pid));
});

test("a crash restores the terminal, and is printed where it can be read", async () => {
  using w = new Workspace();
  // Drawing needs it, so the next frame fails in our own code.
  const crash = "ui.theme.fg = null;";
  w.config(
    "extensions/crash.ts",
    `export default (pi) => pi.registerCommand("crash", { handler(_, { ui }) { ${crash} } });`,
  );
  const t = await open(w);
  await t.submit("/crash");
  expect(await t.exited).toBe(1);
  expectRestored(t);
  expect(t.screen()).toContain("TypeError");
});

test("a failure to start is printed on the restored terminal", async () => {
  using w = new Workspace();
  const t = launch(w, ["--model", "no-such-model"]);
  expect(await t.exited).toBe(1);
  expectRestored(t);
  expect(t.screen()).toContain("no-such-model");
});

test("Ctrl+C ends a start-up that hangs", async () => {
  using w = new Workspace();
  w.config(
    "extensions/hang.ts",
    `export default async () => { await Bun.write("hanging", ""); await Bun.sleep(60_000); };`,
  );
  const t = launch(w);
  await t.until("the extension", () => existsSync(join(w.project, "hanging")));
  t.press("ctrl+c");
  expect(await t.exited).toBe(130);
  expectRestored(t);
});

test("an extension's question on the way out can be answered", async () => {
  using w = new Workspace();
  const ask = 'async (_event, { ui }) => Bun.write("answer", String(await ui.confirm("Keep it?", "")))';
  w.config("extensions/last.ts", `export default (pi) => pi.on("session_shutdown", ${ask});`);
  const t = await open(w);
  await t.submit("/quit");
  await t.shows("Keep it?");
  t.press("y");
  expect(await t.exited).toBe(0);
  expect(w.text("answer")).toBe("true");
});
