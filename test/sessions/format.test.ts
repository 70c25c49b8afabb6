import { expect, test } from "bun:test";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { SessionManager } from "../../src/runtime/session/session-manager.ts";
import { contextTexts, exchange, fixture, scratch } from "./support.ts";

test("pi's session projects to what pi itself makes of it", () => {
  const session = SessionManager.open(fixture("pi/session.jsonl"));
  const { messages } = JSON.parse(readFileSync(fixture("pi/session.context.json"), "utf8"));
  expect(session.buildSessionContext()).toEqual({
    messages,
    thinkingLevel: "high",
    model: { provider: "mock", modelId: "mock-b" },
  });
  expect([session.getSessionName(), session.getLabel("831d7416"), session.diagnostics]).toEqual([
    "Greeting demo",
    "checkpoint",
    [],
  ]);
  expect(session.totals).toMatchObject({ userMessages: 5, toolCalls: 5, tokens: { output: 220 } });
});

test.each([
  ["version-1.jsonl", ["Said first.", "second", "two", "third"]],
  ["version-2.jsonl", ["first", "from a hook", "one"]],
  ["version-3-early-atomic.jsonl", ["first", "kept block", "second"]],
  ["version-4.jsonl", [expect.stringContaining("[User]: first"), "", "a.txt", "one", "second"]],
])("%s opens, and is continued without a byte of it changing", (name, texts) => {
  using folder = scratch();
  const [original, path] = [fixture(`sessions/${name}`), `${folder.path}/${name}`];
  copyFileSync(original, path);
  const session = SessionManager.open(path);
  expect(contextTexts(session)).toEqual(texts);
  expect(session.getHeader().timestamp).toBe("2026-03-01T10:00:00.000Z");
  exchange(session, "more");
  session.close();

  const reopened = SessionManager.open(path);
  expect([contextTexts(reopened), reopened.diagnostics]).toEqual([[...texts, "more", "re: more"], []]);
  expect(readFileSync(path, "utf8")).toStartWith(readFileSync(original, "utf8"));
});

test("a BOM, CRLF and blank lines change nothing", () => {
  using folder = scratch();
  const clean = fixture("pi/session.jsonl");
  writeFileSync(`${folder.path}/saved.jsonl`, `\ufeff${readFileSync(clean, "utf8").replaceAll("\n", "\r\n\r\n")}`);
  const saved = SessionManager.open(`${folder.path}/saved.jsonl`);
  expect([saved.getEntries(), saved.diagnostics]).toEqual([SessionManager.open(clean).getEntries(), []]);
});

test.each([
  ["prose", "Dear diary\n", "not a session header"],
  ["other JSON lines", '{"level":"info"}\n', "not a session header"],
  ["pi's library log", '{"kind":"header","v":4}\n', "transaction log"],
  ["a later version", '{"type":"session","version":5,"id":"x"}\n', "Update atomic"],
  ["UTF-16", Buffer.from('\ufeff{"type":"session","id":"x"}\n', "utf16le"), "Save it as UTF-8"],
  ["a session whose line breaks are gone", '{"type":"session","id":"x"}{"type":"message"}', "not a session header"],
])("%s is refused by name and left alone", (_, content, cause) => {
  using folder = scratch();
  const path = `${folder.path}/file.jsonl`;
  writeFileSync(path, content);
  expect(() => SessionManager.open(path)).toThrow(cause);
  expect(() => SessionManager.open(path)).toThrow(path);
  expect(readFileSync(path)).toEqual(Buffer.from(content));
});

test("a session stored by 0.1 opens whole", () => {
  const session = SessionManager.open(fixture("sessions/atomic-0.1.jsonl"));
  const summary = expect.stringMatching(/^\[User\]: Make the failing test pass.*\(filtered 33 lines\)/s);
  expect([contextTexts(session), session.diagnostics]).toEqual([
    [summary, "Add a comment instead", "done", "Thanks", "done"],
    [],
  ]);
  expect(session.totals).toMatchObject({ userMessages: 4, toolCalls: 3 });
});
