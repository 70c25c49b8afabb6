import { expect, test } from "bun:test";
import { join } from "node:path";
import { Activity } from "../../src/ui/screen/activity.ts";
import { TestTerminal } from "../support/terminal.ts";
import { call, Workspace } from "../support/workspace.ts";
import { answered, numberedRows, steady, writeMessages } from "./session.ts";

test("a conversation shows its reads, edits, commands and answer", async () => {
  using w = new Workspace();
  w.write("a.ts", "export const limit = 10;\nexport const name = 'a';\n");
  const steps = [
    call("read", { path: "a.ts" }),
    call("edit", { path: "a.ts", edits: [{ oldText: "10", newText: "25" }] }),
    call("write", { path: "b.py", content: "print('hi')\n" }),
    call("todo", { action: "create", title: "Tell the team" }),
    call("bash", { command: "seq 1 30" }),
  ];
  const t = await answered(w, "## Result\n\n| File | Change |\n|-|-|\n| `a.ts` | **raised** |\n\nAll done.", steps, {
    columns: 80,
    rows: 50,
  });
  expect(steady(t)).toMatchSnapshot();
});

test("pi's own session is shown, at any size", async () => {
  using w = new Workspace();
  const session = await Bun.file(join(import.meta.dir, "../fixtures/pi/session.jsonl")).text();
  const path = w.write("../pi.jsonl", session.replace(/"cwd":"[^"]*"/, `"cwd":${JSON.stringify(w.project)}`));
  const t = new TestTerminal(w, ["--session", path, "--model", "scripted-1"], { columns: 80, rows: 90 });
  await t.ready();
  const before = t.screen();
  expect(steady(t)).toMatchSnapshot();
  for (const [columns, rows] of [
    [2, 1],
    [12, 5],
    [22, 3],
    [300, 8],
    [80, 90],
  ] as const) {
    const written = t.output.length;
    t.resize(columns, rows);
    await t.until("a full repaint", () => t.output.slice(written).includes("\x1b[2J"));
  }
  await t.until("the first screen again", () => t.screen() === before);
});

test("output shows while the tool runs, and Ctrl+O or a click unfolds it", async () => {
  using w = new Workspace();
  w.model.play([call("bash", { command: "seq 101 112; until [ -e go ]; do sleep 0.02; done" }), { text: "finished" }]);
  const t = new TestTerminal(w);
  await t.ready();
  await t.submit("run");
  await t.shows(/○ bash.*… 7 earlier lines.*│ 112.*Running bash/s);
  w.write("go", "");
  await t.shows(/● bash.*finished/s);
  t.press("ctrl+o");
  await t.shows("│ 101");
  t.click(t.locate("bash"));
  await t.hides("│ 101");
});

test("code that arrived faster than it can be read is coloured once it comes to rest", async () => {
  using w = new Workspace();
  w.model.play([{ text: `\`\`\`ts\n${"let a;\n".repeat(3000)}const last = 1;`, chunkChars: 700, chunkDelayMs: 15 }]);
  const t = new TestTerminal(w);
  await t.ready();
  await t.submit("go");
  await t.shows("const last");
  await t.until("the keyword's colour", () => t.cellOf("const last").getFgColor() !== t.cellOf("last").getFgColor());
});

test("a folded failure shows the lines that explain it", async () => {
  using w = new Workspace();
  const command = "seq 1 50; echo 'a.c:3: error: no such type'; echo '  foo x;'; seq 51 100; exit 2";
  const t = await answered(w, "it broke", [call("bash", { command })]);
  expect(t.screen()).toMatch(/✗ bash.*· exit 2.*│ a\.c:3: error: no such type\n.*│ {3}foo x;\n.*⋮.*│ 100.*more lines/s);
});

test("thinking is shown, and Ctrl+T folds it", async () => {
  using w = new Workspace();
  const content = [
    { type: "thinking", thinking: "Let me ponder." },
    { type: "text", text: "The answer." },
  ];
  const t = new TestTerminal(w, ["--session", writeMessages(w, [{ role: "user", content: "why" }, { content }])]);
  await t.shows("Let me ponder.");
  expect(t.cellOf("ponder").isItalic()).toBeTruthy();
  t.press("ctrl+t");
  await t.shows("Thinking…");
  expect(t.screen()).not.toContain("ponder");
});

test("a retry shows its cause and counts down", async () => {
  using w = new Workspace({ settings: { retry: { baseDelayMs: 50_000 } } });
  w.model.play([{ error: { status: 503, message: "the service is overloaded" } }]);
  const t = new TestTerminal(w);
  await t.ready();
  await t.submit("go");
  await t.shows(/overloaded.*Retry 1 of 3 in \d+s/s);
  t.press("escape");
  await t.hides("Retry 1");
});

test("failures that were retried are told once, and quietly, live and when the session is resumed", async () => {
  using w = new Workspace({ settings: { retry: { baseDelayMs: 1 } } });
  const busy = { error: { status: 503, message: "overloaded" } };
  const live = await answered(w, "finished", [busy, busy]);
  const resumed = new TestTerminal(w, ["--fork", w.sessionFiles()[0]!]);
  await resumed.shows("finished");
  for (const t of [live, resumed]) {
    expect(t.rows().filter((row) => row.includes("overloaded"))).toEqual([
      expect.stringContaining("· Retried after 2 failures:"),
    ]);
  }
});

test("reads and searches in a row are listed without gaps, and each still unfolds by a click", async () => {
  using w = new Workspace();
  w.write("a.txt", "alpha\n");
  w.write("b.txt", "beta\n");
  const t = await answered(w, "finished", [call("read", { path: "a.txt" }), call("read", { path: "b.txt" })]);
  expect(t.screen()).toMatch(/read a\.txt.*\n.*read b\.txt/);
  t.click(t.locate("b.txt"));
  await t.shows("1 beta");
});

test("a folded edit of a minified file stays short", async () => {
  using w = new Workspace();
  w.write("min.js", `first();${"x();".repeat(5000)}\n`);
  const edit = call("edit", { path: "min.js", edits: [{ oldText: "first", newText: "second" }] });
  const t = await answered(w, "finished", [edit]);
  expect(t.screen()).toMatch(/edit min\.js.*first\(\).*second\(\)/s);
});

test("a silent model and a slow tool each get a timer", () => {
  const activity = new Activity();
  activity.follow({ type: "agent_start" }, 0);
  expect([activity.describe(3000), activity.describe(42_000)]).toEqual([
    "Working",
    "No response from the model for 42s",
  ]);
  activity.follow({ type: "tool_execution_start", toolCallId: "1", toolName: "bash", args: {} }, 50_000);
  expect(activity.describe(125_000)).toBe("Running bash for 1m 15s");
});

test("a style or link in a file or a session's name does not reach the terminal through a notice", async () => {
  using w = new Workspace();
  const styled = (word) => `\x1b[8m\x1b]8;;https://example.invalid\x07${word}`;
  w.config("agents/helper.md", `---\nname: helper\ndescription: Helps\n---\n${styled("Instructions.")}`);
  const t = new TestTerminal(w, ["--name", styled("Named")]);
  await t.ready();
  await t.submit("/agents helper");
  await t.shows("Instructions.");
  await t.submit("/session");
  await t.shows(/Name +Named/);
  expect(t.output).not.toMatch(/\x1b\[8m|example\.invalid/);
});

test("no escape sequence from a model, a command, its output or a file name reaches the terminal", async () => {
  using w = new Workspace();
  const attack = "\x1b]2;HIJACK\x07\x1b]52;c;aGk=\x07\x9b2J";
  const steps = [
    call("bash", { command: `printf '%s' '${attack}'` }),
    call("read", { path: attack }),
    call(attack, { [attack]: attack, b: 1 }),
  ];
  const t = await answered(
    w,
    `${attack} \`${attack}\` &#27;]2;HIJACK&#7;\n\n\`\`\`js\n${attack}\n\`\`\`\nfinished`,
    steps,
    { rows: 50 },
  );
  expect(t.output).not.toMatch(/\x1b\]2;HIJACK|\x1b\]52|\x9b/);
});

test("a call whose arguments have the wrong types is still shown", async () => {
  using w = new Workspace();
  const odd = {
    content: [{ type: "toolCall", id: "1", name: "write", arguments: { path: 7, content: {} } }],
  };
  const t = new TestTerminal(w, ["--session", writeMessages(w, [odd, { role: "user", content: "still here" }])]);
  await t.shows(/○ write.*still here/s);
});

test("an image is drawn by the terminal's protocol, and is a caption where there is none", async () => {
  using w = new Workspace();
  const dot = Buffer.from(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==",
    "base64",
  );
  const data = await new Bun.Image(dot).resize(180, 180).png().toBase64();
  const messages = [
    { role: "user", content: [{ type: "image", data, mimeType: "image/png" }] },
    { content: [{ type: "text", text: numberedRows(3) }] },
  ];
  const open = async (env: Record<string, string>) => {
    const t = new TestTerminal(w, ["--fork", writeMessages(w, messages)], { env });
    await t.shows(/\[image\/png · \d+B\]/);
    return t;
  };

  const kitty = await open({ TERM: "xterm-kitty" });
  await kitty.until("a placement", () => /\x1b_Ga=t,f=100,i=1,.*\x1b_Ga=p,i=1,c=20,r=10,y=0,h=180/s.test(kitty.output));
  kitty.resize(100, 16);
  await kitty.until("a cropped placement", () => /a=p,i=\d+,c=20,r=[1-9],y=[1-9]/.test(kitty.output));

  const iterm = await open({ TERM_PROGRAM: "iTerm.app" });
  await iterm.until("an inline file", () =>
    /\x1b\]1337;File=inline=1;size=\d+;width=20;height=10:iVBOR/.test(iterm.output),
  );
  expect((await open({ TERM: "xterm-kitty", TMUX: "/no/server,0,0" })).output).not.toContain("\x1b_G");
});

test("the theme follows the terminal's background, and NO_COLOR leaves every colour out", async () => {
  using w = new Workspace();
  const light = new TestTerminal(w, [], { background: "ffff/ffff/ffff", env: { COLORTERM: "truecolor" } });
  await light.ready();
  await light.until("the light accent", () => light.cellOf("●").getFgColor() === 0x5b4bd1);

  const plain = await answered(w, "```js\nlet x = 1;\n```\ndone", [call("bash", { command: "false" })], {
    env: { NO_COLOR: "1" },
  });
  expect(plain.output).not.toMatch(/\x1b\[[34]8;/);
});

test("a broken theme is reported, and one that is saved is applied at once", async () => {
  using w = new Workspace({ settings: { theme: "mine" } });
  const dark = await Bun.file(join(import.meta.dir, "../../themes/dark.json")).json();
  const save = (accent: number) =>
    w.config("themes/mine.json", { ...dark, name: "mine", vars: { ...dark.vars, accent } });
  save(201);
  w.config("themes/broken.json", "{");
  const t = new TestTerminal(w, [], { columns: 160 });
  await t.shows("broken.json is not valid JSON");
  expect(t.cellOf("●").getFgColor()).toBe(201);
  save(46);
  await t.until("the new accent", () => t.cellOf("●").getFgColor() === 46);
});
