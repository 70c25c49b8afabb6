import { expect, spyOn, test } from "bun:test";
import * as fs from "node:fs";
import { SessionManager } from "../../src/runtime/session/session-manager.ts";
import { contextTexts, exchange, linesOf, scratch, user } from "./support.ts";

test("nothing is written until somebody speaks, and then only the owner may read it", () => {
  using folder = scratch();
  const session = SessionManager.create(folder.path, folder.path);
  session.appendModelChange("p", "m");
  expect(fs.readdirSync(folder.path)).toEqual([]);
  session.appendMessage(user("hello"));
  session.close();

  const path = session.getSessionFile()!;
  expect(linesOf(path).map((line) => JSON.parse(line).type)).toEqual(["session", "model_change", "message"]);
  expect([fs.statSync(path).mode & 0o777, fs.readdirSync(folder.path).length]).toEqual([0o600, 1]);
});

test("a session that is turned into a new one reports that it cannot be saved either", () => {
  using folder = scratch();
  fs.writeFileSync(`${folder.path}/file`, "");
  const session = SessionManager.create(folder.path, `${folder.path}/file/sessions`);
  const reported = [];
  session.onSaveError(({ path }) => reported.push(path));
  const first = session.getSessionFile();
  session.appendMessage(user("one"));
  const second = session.newSession();
  session.appendMessage(user("two"));
  expect(reported).toEqual([first, second]);
});

test("a full disk is reported once, and when there is room the file holds every entry and no torn line", () => {
  using folder = scratch();
  const session = SessionManager.create(folder.path, folder.path);
  const reports = [];
  session.onSaveError(({ message }) => reports.push(message));
  exchange(session, "saved");

  // A disk that fills takes part of one write, and refuses the next.
  let room = 25;
  const { writeSync } = fs;
  const disk = spyOn(fs, "writeSync").mockImplementation((descriptor, bytes) => {
    if (room === 0) throw Object.assign(new Error("no space left on device"), { code: "ENOSPC" });
    const taken = writeSync(descriptor, bytes.subarray(0, room));
    room -= taken;
    return taken;
  });
  try {
    exchange(session, "held");
    expect(() => session.flush()).toThrow("the disk is full");
  } finally {
    disk.mockRestore();
  }
  exchange(session, "later");
  session.close();

  const reopened = SessionManager.open(session.getSessionFile()!);
  expect([reopened.getEntries(), reopened.diagnostics]).toEqual([session.getEntries(), []]);
  expect(reports).toEqual([expect.stringContaining("the disk is full")]);
});

test("what was written is forced onto the disk when the session closes, or the process exits", () => {
  using folder = scratch();
  using fsync = spyOn(fs, "fsyncSync");
  const before = process.listeners("exit");
  const exit = () => process.listeners("exit").flatMap((listener) => (before.includes(listener) ? [] : listener(0)));
  const session = SessionManager.create(folder.path, folder.path);
  const counts = [() => session.close(), exit].map((end) => {
    exchange(session, "one");
    const early = fsync.mock.calls.length;
    end();
    return [early, fsync.mock.calls.length];
  });
  expect(counts).toEqual([
    [0, 1],
    [1, 2],
  ]);
});

test("a second writer is refused, by any path to the file, while a reader is not", () => {
  using folder = scratch();
  const first = SessionManager.create(folder.path, folder.path);
  exchange(first, "one");
  fs.symlinkSync(first.getSessionFile()!, `${folder.path}/link.jsonl`);

  const second = SessionManager.open(`${folder.path}/link.jsonl`);
  expect(() => second.appendMessage(user("refused"))).toThrow("--fork");
  expect(contextTexts(second)).toEqual(["one", "re: one"]);

  exchange(first, "two");
  first.close();
  second.appendMessage(user("three"));
  second.close();
  expect(contextTexts(SessionManager.open(first.getSessionFile()!))).toEqual([
    "one",
    "re: one",
    "two",
    "re: two",
    "three",
  ]);
});

test("data that JSON cannot hold is refused whole", () => {
  using folder = scratch();
  const session = SessionManager.create(folder.path, folder.path);
  const leafId = exchange(session, "one");
  expect(() => session.appendCustomEntry("state", { count: 1n })).toThrow();
  session.close();
  expect([session.getLeafId(), session.getEntries().length]).toEqual([leafId, 2]);
});

test.each([
  ["deleted", (path) => fs.rmSync(path)],
  ["emptied", (path) => fs.truncateSync(path)],
  ["left with a torn line", (path) => fs.appendFileSync(path, '{"type":"mess')],
  [
    "replaced by a copy",
    (path) => {
      fs.copyFileSync(path, `${path}.new`);
      fs.renameSync(`${path}.new`, path);
    },
  ],
])("a file that is %s while it is open ends up with every entry", (_, disturb) => {
  using folder = scratch();
  const session = SessionManager.create(folder.path, folder.path);
  exchange(session, "before");
  disturb(session.getSessionFile());
  exchange(session, "after");
  session.close();
  expect(SessionManager.open(session.getSessionFile()!).getEntries()).toEqual(session.getEntries());
});
