import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { readHistory } from "../../src/runtime/session/history.ts";
import { convertToLlm } from "../../src/runtime/session/messages.ts";
import { SessionManager } from "../../src/runtime/session/session-manager.ts";
import { systemPatch, systemPromptOf } from "../../src/runtime/session/system-state.ts";
import { assistant, contextTexts, exchange, scratch, user } from "./support.ts";

test("the position in the tree survives a restart, and its record is not shown in the tree", () => {
  using folder = scratch();
  const session = SessionManager.create(folder.path, folder.path);
  const first = exchange(session, "one");
  exchange(session, "two");
  session.moveLeaf(first);
  session.close();

  const reopened = SessionManager.open(session.getSessionFile()!);
  expect([reopened.getLeafId(), contextTexts(reopened)]).toEqual([first, ["one", "re: one"]]);
  expect(JSON.stringify(reopened.getTree())).not.toContain("atomic.leaf");
});

test("a fork holds one branch under a new id, with its labels and a tail that still starts in the right place", () => {
  using folder = scratch();
  const session = SessionManager.create(folder.path, folder.path, { internal: true });
  const first = exchange(session, "one");
  const label = session.appendLabelChange(first, "old");
  exchange(session, "two");
  const leaf = session.appendCompaction("summary", label, 10);
  exchange(session, "left out");
  session.appendLabelChange(first, "new");

  const fork = SessionManager.open(session.forkBranch(leaf).getSessionFile()!);
  expect([contextTexts(fork), fork.getLabel(first), fork.diagnostics]).toEqual([
    ["summary", "two", "re: two"],
    "new",
    [],
  ]);
  expect(fork.getHeader()).toMatchObject({
    parentSession: session.getSessionFile(),
    parentSessionId: session.getSessionId(),
    internal: true,
  });
  expect(fork.getSessionId()).not.toBe(session.getSessionId());
});

test("a context edit changes what the model sees and can look up, but not the history", () => {
  const session = SessionManager.inMemory();
  const answer = exchange(session, "one", "secret");
  const attempt = exchange(session, "two", "failed attempt");
  session.appendContextEdit(answer, { content: "redacted" });
  session.appendContextEdit(attempt, null);
  session.appendCustomMessageEntry("note", "for the screen only", true, undefined, true);
  session.appendMessage({
    role: "bashExecution",
    command: "env",
    output: "private",
    cancelled: false,
    truncated: false,
    excludeFromContext: true,
    timestamp: 0,
  });

  expect(convertToLlm(session.context.messages)).toEqual([user("one"), assistant("redacted"), user("two")]);
  expect(readHistory(session.getBranch(), "history://")).toBe("[User]: one\n\n[Assistant]: redacted\n\n[User]: two");
  expect(session.getEntry(answer).message).toEqual(assistant("secret"));
  session.resetLeaf();
  expect(() => session.appendContextEdit(answer, null)).toThrow("on the active branch");
});

test("the system prompt and tools are patched by what changed, and outlive a compaction", () => {
  const session = SessionManager.inMemory();
  const tool = (name: string) => ({ name, description: "", parameters: {} });
  session.appendMessage(systemPatch(session.context.system, { sections: { a: "A", b: "B" }, tools: [tool("x")] })!);
  exchange(session, "one");
  const wanted = { sections: { a: "A", c: "C" }, tools: [tool("y")] };
  const patch = systemPatch(session.context.system, wanted)!;
  expect(patch).toMatchObject({
    sections: { b: null, c: "C" },
    toolsAdded: [tool("y")],
    toolsRemoved: [{ name: "x" }],
  });
  session.appendMessage(patch);
  session.appendCompaction("summary", null, 10);
  expect([systemPromptOf(session.context.system), systemPatch(session.context.system, wanted)]).toEqual([
    "A\n\nC",
    undefined,
  ]);
});

test("after any run of operations, the live projection equals that of the reopened file", () => {
  using folder = scratch();
  const operations = {
    ask: (session, _, n) => exchange(session, `q${n}`),
    move: (session, pick) => session.moveLeaf(pick(session.getEntries()).id),
    leave: (session, pick, n) => session.branchWithSummary(pick(session.getEntries()).id, `left ${n}`),
    compact: (session, pick, n) => session.appendCompaction(`summary ${n}`, pick(session.getBranch()).id, n),
    drop: (session, pick) =>
      session.appendContextEdit(pick(session.getBranch().filter(({ type }) => type === "message")).id, null),
    think: (session, _, n) => session.appendThinkingLevelChange(`level ${n}`),
  };
  const steps = fc.array(fc.tuple(fc.constantFrom(...Object.values(operations)), fc.nat(99)), {
    maxLength: 25,
    size: "max",
  });
  const property = fc.property(steps, (script) => {
    const session = SessionManager.create(folder.path, folder.path);
    exchange(session, "start");
    for (const [operate, n] of script) {
      session.buildSessionContext();
      operate(session, (entries) => entries[n % entries.length], n);
    }
    session.close();
    const reopened = SessionManager.open(session.getSessionFile()!);
    expect([session.buildSessionContext(), session.totals]).toEqual([reopened.buildSessionContext(), reopened.totals]);
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test("a session that turns into a fork of itself keeps its listeners", () => {
  const session = SessionManager.inMemory();
  const leafId = exchange(session, "one");
  const seen = [];
  session.onAppend(({ id }) => seen.push(id));
  session.createBranchedSession(leafId);
  expect(seen).toEqual([session.appendSessionInfo("fork")]);
});
