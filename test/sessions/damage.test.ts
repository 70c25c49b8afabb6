import { expect, test } from "bun:test";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import * as fc from "fast-check";
import { renderSessionHtml } from "../../src/runtime/session/export/document.ts";
import { convertToLlm } from "../../src/runtime/session/messages.ts";
import { SessionManager } from "../../src/runtime/session/session-manager.ts";
import { NO_SECRETS } from "../support/secrets.ts";
import { contextTexts, exchange, fixture, linesOf, scratch, user } from "./support.ts";

function written(folder: string, questions: string[]): string {
  const session = SessionManager.create(folder, folder);
  for (const question of questions) exchange(session, question);
  session.close();
  return session.getSessionFile()!;
}

const notices = (session: SessionManager) => session.diagnostics.map(({ message }) => message).join("\n");

test("a session cut at any byte reopens with every complete entry, and goes on from a fresh line", () => {
  using folder = scratch();
  const path = written(folder.path, ["héllo 日本語 🙂", "two\nlines\u2028"]);
  const whole = readFileSync(path);
  const entries = SessionManager.open(path).getEntries();
  const lineEnds = [...whole.keys()].filter((at) => whole[at] === 0x0a).slice(1);

  for (let length = 0; length <= whole.length; length++) {
    writeFileSync(path, whole.subarray(0, length));
    const complete = entries.filter((_, index) => lineEnds[index]! <= length);
    const session = SessionManager.open(path);
    expect(session.getEntries()).toEqual(complete);
    const id = session.appendMessage(user("after"));
    session.close();
    const reopened = SessionManager.open(path);
    expect(reopened.getBranch()).toEqual([...complete, session.getEntry(id)]);
    expect(reopened.getSessionId()).toBe(session.getSessionId());
  }
});

test("broken JSON and NUL bytes in the middle are named, and the newest turn is still reached", () => {
  using folder = scratch();
  const path = written(folder.path, ["a", "b", "c"]);
  const lines = linesOf(path);
  lines[2] = lines[2]!.slice(0, 40);
  lines.splice(4, 2, "\0".repeat(500) + lines[5]);
  writeFileSync(path, `${lines.join("\n")}\n`);

  const session = SessionManager.open(path);
  expect(contextTexts(session)).toEqual(["a", "b", "c", "re: c"]);
  expect(notices(session)).toContain("lines 3, 5 could not be read");
  expect(notices(session)).toContain("lines 4, 5 names a parent that is missing");
});

test("a destroyed header does not take the conversation with it", () => {
  using folder = scratch();
  const path = written(folder.path, ["a"]);
  writeFileSync(path, readFileSync(path).fill(0, 0, 60));
  const session = SessionManager.open(path);
  expect([contextTexts(session), notices(session)]).toEqual([
    ["a", "re: a"],
    expect.stringContaining("Line 1 could not be read"),
  ]);
});

test("cycles, duplicate ids and missing parents open with a notice", () => {
  using folder = scratch();
  const links = [
    ["a", "b"],
    ["b", "a"],
    ["c", "c"],
    ["b", "c"],
    ["d", "b"],
    ["e", "nowhere"],
  ];
  const records = links.map(([id, parentId], index) => ({
    type: "message",
    id,
    parentId,
    timestamp: "",
    message: user(`m${index}`),
  }));
  writeFileSync(
    `${folder.path}/s.jsonl`,
    [{ type: "session", version: 3, id: "s" }, ...records].map((record) => JSON.stringify(record)).join("\n"),
  );

  const session = SessionManager.open(`${folder.path}/s.jsonl`);
  expect(contextTexts(session)).toEqual(["m0", "m1", "m2", "m3", "m4", "m5"]);
  expect(notices(session)).toContain("lines 2, 4, 7 names a parent");
  expect(notices(session)).toContain("Line 5 repeats an earlier id");
});

test("whatever value one field of one entry is given, the session opens, projects and exports", () => {
  using folder = scratch();
  const [header, ...lines] = linesOf(fixture("pi/session.jsonl"));
  const fieldsOf = (value) =>
    value instanceof Object ? Object.keys(value).flatMap((key) => [[value, key], ...fieldsOf(value[key])]) : [];
  const junk = fc.constantFrom(undefined, null, 7, "text", [], [null], {}, true);

  const property = fc.property(fc.nat(lines.length - 1), fc.nat(), junk, (line, field, value) => {
    const record = JSON.parse(lines[line]!);
    const fields = fieldsOf(record);
    const [owner, key] = fields[field % fields.length];
    owner[key] = value;
    writeFileSync(`${folder.path}/s.jsonl`, [header, ...lines.with(line, JSON.stringify(record))].join("\n"));
    const session = SessionManager.open(`${folder.path}/s.jsonl`);
    expect(session.getEntries().length).toBeGreaterThanOrEqual(lines.length - 1);
    expect(convertToLlm(session.context.messages).length).toBeGreaterThan(0);
    expect(session.totals.cost + session.totals.tokens.total).toBeFinite();
    expect(renderSessionHtml(session, NO_SECRETS)).toContain("<article");
  });
  fc.assert(property, { seed: 3, numRuns: Number(process.env.RUNS ?? 300) });
});

test("a file that is deleted under a running session is written again, whole", () => {
  using folder = scratch();
  const session = SessionManager.create(folder.path, `${folder.path}/sessions`);
  exchange(session, "before");
  rmSync(`${folder.path}/sessions`, { recursive: true });
  exchange(session, "after");
  session.close();
  expect(SessionManager.open(session.getSessionFile()!).getEntries()).toEqual(session.getEntries());
});

test("a whole entry that was written onto the end of a torn one is recovered", () => {
  using folder = scratch();
  const session = SessionManager.create(folder.path, folder.path);
  exchange(session, "a");
  exchange(session, "b");
  session.close();
  const path = session.getSessionFile()!;
  const [header, a, torn, b, answer] = linesOf(path);
  writeFileSync(path, [header, a, torn.slice(0, 90) + b, answer].join("\n"));
  expect(contextTexts(SessionManager.open(path))).toEqual(["a", "b", "re: b"]);
});

test("some other program's log is not taken for a session that has lost its header", () => {
  using folder = scratch();
  const path = `${folder.path}/events.jsonl`;
  writeFileSync(path, 'starting up\n{"type":"click"}\n');
  expect(() => SessionManager.open(path)).toThrow("is not a session file");
});

test("continuing names a newer session that it passes over for want of a header", () => {
  using folder = scratch();
  const lost = SessionManager.create(folder.path, folder.path);
  exchange(lost, "a");
  lost.close();
  const path = lost.getSessionFile()!;
  writeFileSync(path, readFileSync(path).fill(0, 0, 60));
  expect(SessionManager.continueRecent(folder.path, folder.path).diagnostics).toMatchObject([
    { path, message: expect.stringContaining("--session") },
  ]);
});
