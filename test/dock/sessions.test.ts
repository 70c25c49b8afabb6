import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { SessionManager } from "../../src/runtime/session/session-manager.ts";
import type { TerminalOptions, TestTerminal } from "../support/terminal.ts";
import { call, Workspace } from "../support/workspace.ts";
import { converse, dialog, editorHolds, fakeProgram, lastPrompts, launch, open } from "./drive.ts";

async function twoExchanges(w: Workspace, args?: string[], options?: TerminalOptions): Promise<TestTerminal> {
  w.model.play([
    call("bash", { command: "echo hi" }),
    { text: "First answer" },
    { text: "Second answer" },
    { text: "Third answer" },
  ]);
  const t = await open(w, args, options);
  await converse(t, "first question", "First answer");
  await converse(t, "second question", "Second answer");
  return t;
}

test("/tree branches from an earlier prompt, and folds, labels, filters and searches", async () => {
  using w = new Workspace();
  const t = await twoExchanges(w);
  t.press("escape", "escape", "up", "enter");
  expect(await dialog(t, "Take a summary along?")).toMatchSnapshot();
  t.press("enter");
  await editorHolds(t, "second question");
  await t.hides("Second answer");
  await converse(t, ", reworded", "Third answer");
  expect(lastPrompts(w)).toEqual(["first question", "second question, reworded"]);

  await t.submit("/tree");
  t.press("shift+l");
  t.type("good");
  t.press("enter");
  expect(await dialog(t, "Session tree", "[good]")).toMatchSnapshot();
  t.press("ctrl+left", "ctrl+left", "ctrl+t");
  expect(await dialog(t, "Session tree", "no-tools")).not.toContain("echo hi");
  t.press("ctrl+left");
  expect(await dialog(t, "Session tree", "▸")).not.toContain("Third answer");
  t.type("answer second");
  t.press("enter", "down", "enter");
  await t.until("the summary request", () => w.model.requests.length === 5);
  await t.hides("reworded");
  await converse(t, "and now?", "and now?");
  await t.until("the request", () => lastPrompts(w).includes("and now?"));
  expect(lastPrompts(w).slice(1)).toEqual(["second question", expect.stringContaining("<summary>"), "and now?"]);
});

test("/fork, /clone and /new each start a session of their own", async () => {
  using w = new Workspace();
  const t = await twoExchanges(w);
  await t.submit("/fork");
  expect(await dialog(t, "Fork from a prompt")).toMatchSnapshot();
  t.press("enter");
  await editorHolds(t, "second question");
  await converse(t, " again", "Third answer");
  expect(lastPrompts(w)).toEqual(["first question", "second question again"]);

  await t.submit("/clone");
  await t.shows("You are now in a copy");
  // Sent in one read, so that the prompt arrives while the session is being replaced.
  t.type("/new\x1b[13ufresh\x1b[13u");
  await t.shows("done");
  expect(lastPrompts(w)).toEqual(["fresh"]);
  expect(w.sessionFiles()).toHaveLength(4);

  await t.submit("/resume");
  await dialog(t, "Resume a session", "first question");
  t.press("ctrl+s");
  expect(await dialog(t, "Resume a session", "threaded")).toMatch(
    /fresh ✓.*\n {3}first question.*\n {3}└ first question +fork.*\n {5}└ first question +fork/,
  );
});

test("-r and /resume search, rename, delete and open sessions", async () => {
  using w = new Workspace();
  await w.run(["-p", "about parsers"], [{ text: "use a zebra grammar" }]);
  await w.run(["-p", "about colours"], [{ text: "teal" }]);
  await w.run(["-p", "a mistake"]);
  const t = launch(w, ["-r"]);
  expect((await dialog(t, "Resume a session", "about parsers")).replace(/ +1m ago/g, "  just now")).toMatchSnapshot();
  t.press("ctrl+d");
  await dialog(t, "Delete this session?", "a mistake");
  t.press("y");
  await t.until("the deletion", () => w.sessionFiles().length === 2);
  t.type("zebra");
  await dialog(t, "Resume a session", "use a zebra");
  t.press("enter");
  await t.shows("❯ about parsers");

  await t.submit("/resume");
  await dialog(t, "Resume a session", "about colours");
  t.press("ctrl+r");
  t.type("Palette");
  t.press("enter");
  await dialog(t, "Resume a session", "Palette");
  t.press("enter");
  await t.shows("teal");
  await t.shows("~/project · Palette");
  t.press("up");
  await editorHolds(t, "about colours");

  const other = launch(w, ["-r"]);
  await dialog(other, "Resume a session", "Palette");
  other.press("ctrl+d", "y");
  await dialog(other, "Resume a session", "open in another atomic");
  expect(w.sessionFiles()).toHaveLength(2);
});

test("/name, /session, /export and /import", async () => {
  using w = new Workspace();
  const t = await twoExchanges(w, ["--no-session"]);
  await t.submit("/name A *starred* name");
  await t.submit("/session");
  await t.shows("Name      A *starred* name");
  await t.shows("2 from you, 3 from the agent, 1 tool call");
  for (const file of ["out.html", "out.md", "my out.jsonl"]) {
    await t.submit(`/export "${file}"`);
    await t.shows(`Exported to ~/project/${file}`);
    expect(w.text(file)).toContain("Second answer");
  }
  w.write("out.md", "mine");
  await t.submit("/export out.md");
  await dialog(t, "Replace this file?");
  t.press("enter");
  await t.submit("/new");
  await t.hides("Second answer");
  expect(w.text("out.md")).toBe("mine");
  await t.submit("/import my out.jsonl");
  await t.shows("Second answer");
});

test("/share asks first, then hands gh a secret gist of Markdown and HTML", async () => {
  using w = new Workspace();
  const gh = `[ -f logged-in ] || { echo "not logged in" >&2; exit 4; }
    echo "$@" > arguments; cat "$4" "$5" > uploaded; echo https://gist.example/abc`;
  const t = await twoExchanges(w, [], { env: fakeProgram(w, "gh", gh) });
  await t.submit("/share");
  expect(await dialog(t, "Share this session?")).toMatchSnapshot();
  t.press("y");
  await t.shows("gh could not create the gist: not logged in");
  w.write("logged-in", "");
  await t.submit("/share");
  t.press("enter");
  await editorHolds(t, "");
  expect(existsSync(join(w.project, "uploaded"))).toBe(false);
  await t.submit("/share");
  t.press("y");
  await t.shows("Shared at https://gist.example/abc");
  expect(w.text("arguments")).toMatch(/^gist create --desc=An atomic session \S+\.md \S+\.html\n$/);
  expect(w.text("uploaded").match(/Second answer/g)!.length).toBeGreaterThanOrEqual(2);
});

test("the footer totals a resumed session: tokens, cache, cost with its children's, median speed and context", async () => {
  using w = new Workspace({ contextWindow: 200_000 });
  const usage = (total: number) => ({
    ...{ input: 10_000, output: 1_000, cacheRead: 30_000, cacheWrite: 0, totalTokens: 41_000 },
    cost: { input: total, output: 0, cacheRead: 0, cacheWrite: 0, total },
  });
  const log = SessionManager.create(w.project, w.root);
  log.appendMessage({ role: "user", content: "question", timestamp: 0 });
  for (const durationMs of [1_000, 20_000, 100_000]) {
    const model = { api: "openai-completions", provider: "scripted", model: "scripted-1" };
    const content = [{ type: "text" as const, text: "answer" }];
    log.appendMessage({
      role: "assistant",
      ...model,
      content,
      usage: usage(0.25),
      stopReason: "stop",
      durationMs,
      timestamp: 0,
    });
  }
  log.appendUsage("subagent", "scripted", "scripted-1", usage(0.5));
  log.close();
  const t = await open(w, ["--session", log.getSessionFile()!]);
  await t.shows(/↑160k ↓4k · 75% cached · \$1\.25 · 50 tok\/s +21% of 200k context/);
});

test("/compact makes room, and says once why it cannot", async () => {
  using w = new Workspace();
  const t = await open(w);
  await t.submit("/compact");
  await t.shows("✗");
  w.model.play(Array.from({ length: 3 }, (_, n) => ({ text: `${"a line to lose\n\n".repeat(100)}end-${n}` })));
  expect(t.screen().match(/✗/g)).toHaveLength(1);
  for (const n of [0, 1, 2]) await converse(t, `question ${n}`, `end-${n}`);
  await t.submit("/compact the ending");
  await t.until("the compaction", () => w.text(w.sessionFiles()[0]!).includes('"type":"compaction"'));
  await t.shows(/compacted/i);
});
