import { describe, expect, spyOn, test } from "bun:test";
import { Theme } from "../../src/render/theme/theme.ts";
import { settingsSchema } from "../../src/runtime/config/settings.ts";
import { StatusRow } from "../../src/ui/screen/status-row.ts";
import { notificationSequence } from "../../src/ui/terminal/notifications.ts";
import { TestTerminal } from "../support/terminal.ts";
import { call, until, Workspace } from "../support/workspace.ts";
import { answered } from "./session.ts";

/** The agent under a shell, which then reports the exit code and whether the terminal echoes again. */
function underShell(w: Workspace, args: string[] = []): TestTerminal {
  const script =
    'sh -c \'echo $$ > ../pid; exec "$@"\' sh "$@"; echo "EXIT=$? $(stty -a | grep -o -- "-*icanon")"; read x; echo "read <$x>"; read x';
  return new TestTerminal(w, args, { command: ["sh", "-c", script, "sh", ...w.agent], background: "0000/0000/0000" });
}

async function expectRestored(t: TestTerminal, code: number): Promise<void> {
  await t.shows(`EXIT=${code} icanon`);
  expect(t.emulator.buffer.active.type).toBe("normal");
  expect(t.emulator.modes).toMatchObject({
    ...{ mouseTrackingMode: "none", bracketedPasteMode: false, sendFocusMode: false },
    ...{ wraparoundMode: true, synchronizedOutputMode: false },
  });
  const leaving = t.output.slice(t.output.lastIndexOf("\x1b[?2026h"));
  expect(leaving).toMatch(/\x1b\[\?1000l.*\x1b\[>4;0m\x1b\[<u.*\x1b\[\?25h\x1b\[\?1049l/s);
}

/** Starts a command that never ends, and gives a probe for whether it has been stopped. */
async function startEndlessTool(w: Workspace, t: TestTerminal): Promise<() => boolean> {
  w.model.play([call("bash", { command: "echo $$ > tool.pid; echo started-$((1+1)); sleep 300" })]);
  await t.ready();
  await t.submit("go");
  await t.shows("started-2");
  return () => hasEnded(w.text("tool.pid"));
}

function hasEnded(pid: string): boolean {
  return !/^[^Z]/.test(Bun.spawnSync(["ps", "-o", "stat=", "-p", pid.trim()]).stdout.toString().trim());
}

describe("every way out restores the terminal and stops running tools", () => {
  test.each([
    ["SIGTERM", 143],
    ["SIGHUP", 129],
    ["SIGINT", 130],
  ] as const)("%s", async (signal, code) => {
    using w = new Workspace();
    const t = underShell(w);
    const toolEnded = await startEndlessTool(w, t);
    process.kill(Number(w.text("../pid")), signal);
    await expectRestored(t, code);
    await until("the tool to end", toolEnded);
  });

  test("a crash, whose message stays on the screen", async () => {
    using w = new Workspace();
    // No frame of this failure is the extension's, so it counts as the program's own.
    const crash = w.write(
      "../crash.ts",
      'import { parseFrontmatter } from "@earendil-works/pi-coding-agent"; export default () => { process.on("SIGUSR2", parseFrontmatter.bind(null, null)); };',
    );
    const t = underShell(w, ["-e", crash]);
    const toolEnded = await startEndlessTool(w, t);
    process.kill(Number(w.text("../pid")), "SIGUSR2");
    await expectRestored(t, 1);
    expect(t.scrollback()).toContain("TypeError");
    await until("the tool to end", toolEnded);
  });

  test("a lost terminal", async () => {
    using w = new Workspace();
    const t = new TestTerminal(w);
    const toolEnded = await startEndlessTool(w, t);
    t.child.terminal!.close();
    await t.child.exited;
    await until("the tool to end", toolEnded);
  });

  test("quitting while the mouse moves, which leaves no report for the shell", async () => {
    using w = new Workspace();
    const t = underShell(w);
    await t.ready();
    await t.submit("/quit");
    // A terminal goes on reporting until it has read the sequence that turns reports off.
    const moving = setInterval(() => t.emulator.modes.mouseTrackingMode !== "none" && t.mouse("drag"), 0);
    w.onDispose(() => clearInterval(moving));
    await expectRestored(t, 0);
    t.type("\r");
    await t.shows("read <>");
  });

  test("a start-up that fails, which leaves no answer to its queries for the shell", async () => {
    using w = new Workspace();
    const t = underShell(w, ["--session", "no-such-session"]);
    await t.shows(/no-such-session.*EXIT=1 icanon/s);
    t.type("\r");
    await t.shows("read <>");
  });
});

test("the conversation is left in the scrollback on exit, unless the settings say not to", async () => {
  for (const [fullscreenExitOutput, left] of [
    ["transcript", true],
    ["resume-hint", false],
  ] as const) {
    using w = new Workspace({ settings: { fullscreenExitOutput } });
    const t = await answered(w, "remember this");
    t.press("ctrl+d");
    expect(await t.exited).toBe(0);
    expect(t.scrollback().includes("remember this")).toBe(left);
  }
});

test("a line typed during start-up is kept, and its Enter sends it", async () => {
  using w = new Workspace();
  const t = new TestTerminal(w);
  t.type("typed early\r");
  await t.until("the request", () => w.model.requests.length);
  expect(w.model.last.messages.at(-1)!.text).toBe("typed early");
});

test("a paste without markers is not sent until Enter", async () => {
  using w = new Workspace();
  const t = await answered(w, "ready");
  t.type("one\rtwo\rthree");
  await t.shows("three");
  expect(w.model.requests).toHaveLength(1);
  t.type("\r");
  await t.until("the request", () => w.model.requests[1]);
  expect(w.model.last.messages.at(-1)!.text).toBe("one\ntwo\nthree");
});

test("the real cursor rests at the caret, for an input method", async () => {
  using w = new Workspace();
  const t = new TestTerminal(w);
  await t.ready();
  t.type("漢字x");
  t.press("left");
  await t.shows("漢字x");
  const { x, y } = t.locate("漢字x");
  await t.until("the cursor on the x", () => t.cursor.x === x + 4 && t.cursor.y === y);
});

test("reduced motion leaves the working indicator still", async () => {
  using w = new Workspace();
  w.model.play([{ text: "some words", fault: "stall" }]);
  const t = new TestTerminal(w, [], { env: { ATOMIC_REDUCED_MOTION: "1" } });
  await t.ready();
  await t.submit("go");
  await t.shows(/● (Working|Writing)/);
  expect(t.output).not.toMatch(/[\u2800-\u28ff]/);
});

test("the end of a long run is announced, but not that of a short or an interrupted one", () => {
  const sent: string[] = [];
  const status = new StatusRow({
    theme: new Theme(),
    terminal: { notify: (message) => void sent.push(message), setProgress() {} },
    settings: () => settingsSchema.parse({}),
    keyText: () => "",
    requestRender() {},
  });
  using now = spyOn(performance, "now");
  for (const [durationMs, aborted] of [
    [2000, false],
    [90_000, true],
    [75_000, false],
  ] as const) {
    now.mockReturnValue(0);
    status.handleEvent({ type: "agent_start" });
    now.mockReturnValue(durationMs);
    status.handleEvent({ type: "agent_settled", aborted });
  }
  expect(sent).toEqual(["Finished after 1m 15s"]);
});

test("a question calls a user who is looking elsewhere, in the terminal's dialect", async () => {
  using w = new Workspace();
  const options = ["Yes", "No"].map((label) => ({ label, description: label }));
  w.model.play([call("ask_user_question", { questions: [{ question: "Go on?", header: "Next", options }] })]);
  const t = new TestTerminal(w, [], { env: { TERM_PROGRAM: "WezTerm" } });
  await t.ready();
  t.type("\x1b[O");
  await t.submit("go");
  await t.until("the notification", () => t.output.includes("\x1b]9;atomic: "));
  expect(notificationSequence("a\x07b", { TERM: "xterm-kitty" })).toBe("\x1b]99;;atomic: ab\x1b\\");
  expect(notificationSequence("a", { TERM: "xterm-kitty", TMUX: "x" })).toBe("\x07");
});
