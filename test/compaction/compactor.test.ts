import { expect, test } from "bun:test";
import { estimateContext } from "../../src/runtime/compaction/context-size.ts";
import { assistant, contextTexts, exchange, toolTurn, user } from "../sessions/support.ts";
import { log, never, rig, work } from "./support.ts";

function busy(options = {}, steps = 10) {
  const parts = rig(options);
  parts.session.appendMessage(user("go"));
  work(parts.session, steps);
  return parts;
}

function overflow({ session }, servedWindow?: number) {
  const message = assistant([], { stopReason: "error" });
  return [{ message, failure: { kind: "overflow", servedWindow } }, session.appendMessage(message)];
}

const types = (events) => events.map(({ type }) => type);

test("a context that cannot be made to fit is explained without a request, and the next message still works", async () => {
  const { session, compactor, requests, events } = busy();
  session.appendMessage(user(log("pasted", 9000)));
  await expect(compactor.prepareRequest(never)).rejects.toThrow("does not fit the model's window of 40,000 tokens");
  expect([requests, events]).toEqual([[], []]);

  session.appendMessage(user("shorter"));
  await compactor.prepareRequest(never);
  expect([contextTexts(session).at(-1), estimateContext(session.context) < 12_000]).toEqual(["shorter", true]);
});

test("a system prompt that is over the budget does not set off a compaction on every turn", async () => {
  const { session, compactor, events } = rig();
  session.appendMessage({ role: "system", content: "x".repeat(100_000), timestamp: 0 });
  for (let turn = 0; turn < 10; turn++) {
    exchange(session, "hello", log("answer", 5));
    await compactor.prepareRequest(never);
  }
  expect(events).toEqual([]);
});

test("an overflow is recovered from once, and the window that the server named is believed", async () => {
  const parts = busy({ window: 128_000 });
  const { session, compactor, events } = parts;
  const [completion, id] = overflow(parts, 4096);
  expect(compactor.needsRecovery(completion)).toBe(true);
  expect(await compactor.recover(completion, id, never)).toBe(true);

  expect(events.at(-1)).toMatchObject({ type: "compaction_end", reason: "overflow", willRetry: true });
  expect(session.context.messages.at(-1).role).toBe("toolResult");
  // Small enough for a tokenizer that gives every character a token.
  expect(4 * estimateContext(session.context)).toBeLessThan(4096);
  expect(compactor.contextUsage()).toEqual({
    tokens: null,
    estimatedTokens: estimateContext(session.context),
    contextWindow: 4096,
    percent: null,
  });
  expect(compactor.needsRecovery(overflow(parts)[0])).toBe(false);
});

test("an overflow with nothing to delete is not retried, and says why", async () => {
  const parts = busy({}, 0);
  expect(await parts.compactor.recover(...overflow(parts), never)).toBe(false);
  expect(parts.events.at(-1)).toMatchObject({
    willRetry: false,
    errorMessage: expect.stringContaining("cannot shorten it"),
  });
});

test("an answer that stops short of its limit is tried again, without compacting a roomy context", async () => {
  const { session, compactor, events } = busy({}, 2);
  const message = assistant("half an ans", { stopReason: "length" });
  const id = session.appendMessage(message);
  expect([compactor.needsRecovery({ message }), await compactor.recover({ message }, id, never), events]).toEqual([
    true,
    true,
    [],
  ]);
  expect(contextTexts(session)).not.toContain("half an ans");
});

test("a busy planner is retried, one that fails gives way to the next, and one that overflows is shown less", async () => {
  const failures = {
    cheap: () => "transient",
    main: () => "refusal",
    spare: (prompt) => prompt.length > 30_000 && "overflow",
  };
  const { compactor, requests, events } = busy({
    settings: { compactionModel: "cheap", fallbackModels: ["main", "spare"], retry: { maxRetries: 1, baseDelayMs: 0 } },
    reply: ({ model, prompt }) => (failures[model](prompt) ? { failure: { kind: failures[model](prompt) } } : "3,50"),
  });
  const { details, warning } = await compactor.compact();
  expect(requests.map(({ model }) => model)).toEqual(["cheap", "cheap", "main", "spare", "spare", "spare", "spare"]);
  expect([details.plannerModel.id, details.plannerFailures.map(({ category }) => category), warning]).toEqual([
    "spare",
    ["transient", "refusal"],
    undefined,
  ]);
  expect(types(events).slice(1, -1)).toEqual([
    "summarization_retry_scheduled",
    "summarization_retry_attempt_start",
    "summarization_retry_finished",
  ]);
});

test("cancelling writes nothing", async () => {
  const { session, compactor, events } = busy({ reply: () => compactor.abort() ?? "3,500" });
  const before = session.getEntries();
  await expect(compactor.compact()).rejects.toThrow("cancelled");
  expect([session.getEntries(), compactor.isCompacting, events.at(-1).aborted]).toEqual([before, false, true]);
});

test("a message that arrives while the planner works is kept", async () => {
  const { session, compactor } = busy({
    settings: { compaction: { preserve_recent: 0 } },
    reply: () => session.appendMessage(user("meanwhile")) && "3,500",
  });
  await compactor.compact();
  expect(contextTexts(session).at(-1)).toBe("meanwhile");
});

test("there is nothing to compact in one exchange", async () => {
  const { session, compactor } = rig();
  exchange(session, "hello");
  await expect(compactor.compact()).rejects.toThrow("Nothing to compact");
});

test("one prompt with one long result can be compacted", async () => {
  const { session, compactor } = busy({}, 1);
  session.appendMessage(assistant("finished"));
  await compactor.compact();
  expect(contextTexts(session)).toEqual([expect.stringContaining("(filtered"), "finished"]);
});

test("the summary strategy keeps recent messages whole, and carries its file lists forward", async () => {
  const { session, compactor, requests } = busy(
    { settings: { compaction: { strategy: "summary", keepRecentTokens: 1 } }, reply: () => "A note." },
    0,
  );
  toolTurn(session, "read", { path: "a.ts" }, "text");
  toolTurn(session, "edit", { input: "..." }, "ok", { paths: ["b.ts"] });
  await compactor.compact("the tests");
  expect(session.context.messages.map(({ role }) => role)).toEqual(["compactionSummary", "assistant", "toolResult"]);
  exchange(session, "more");

  const { summary } = await compactor.compact();
  expect(summary).toBe("A note.\n\n<read-files>\na.ts\n</read-files>\n\n<modified-files>\nb.ts\n</modified-files>");
  expect(requests.map(({ prompt }) => [prompt.includes("the tests"), prompt.includes("[Summary]: A note.")])).toEqual([
    [true, false],
    [false, true],
  ]);
});

test("a summary that fails changes nothing when asked for, and falls back on deletion during a run", async () => {
  const { session, compactor } = busy(
    { settings: { compaction: { strategy: "summary" } }, reply: () => ({ text: "cut o", stopReason: "length" }) },
    35,
  );
  await expect(compactor.compact()).rejects.toThrow("No model could write the summary");
  expect(session.getLeafEntry().type).toBe("message");
  await compactor.prepareRequest(never);
  expect(session.getLeafEntry().details.strategy).toBe("verbatim-lines");
});

test.each([
  [
    "pi's summary",
    ({ preparation }) => ({
      compaction: { ...preparation, summary: `${preparation.turnPrefixMessages.length} messages` },
    }),
    "19 messages",
  ],
  ["a summary with an unknown start", () => ({ compaction: { summary: "S", firstKeptEntryId: "nope" } }), "S"],
  ["Atomic's text", ({ preparation }) => ({ compactedText: preparation.region.lines[0] }), "[User]: go"],
])("an extension may supply %s", async (_, answer, summary) => {
  const seen = [];
  const { session, compactor, requests } = busy({
    hooks: { session_before_compact: answer, session_compact: (event) => seen.push(event) },
  });
  await compactor.compact();
  expect([contextTexts(session)[0], contextTexts(session).length, requests]).toEqual([summary, 3, []]);
  expect(seen).toMatchObject([{ fromExtension: true, compactionEntry: { fromHook: true } }]);
});

test("an extension may cancel", async () => {
  const seen = [];
  const { compactor } = busy({
    hooks: { session_before_compact: () => ({ cancel: true }), session_compact_failed: (event) => seen.push(event) },
  });
  await expect(compactor.compact()).rejects.toThrow("cancelled");
  expect(seen).toMatchObject([{ aborted: true, reason: "manual" }]);
});

test("a history of many windows keeps what is protected, and counts every line that it lost", async () => {
  const { session, compactor } = rig();
  exchange(session, "FIRST_WORDS", "<keepContext>\nA_DECISION\n</keepContext>");
  for (let turn = 0; turn < 300; turn++) exchange(session, "more", log("answer", 200));
  const { summary, stats } = await compactor.compact();
  expect(summary).toMatch(/FIRST_WORDS.*A_DECISION/s);
  const filtered = [...summary.matchAll(/\(filtered (\d+) lines\)/g)].reduce(
    (sum, [, count]) => sum + Number(count),
    0,
  );
  expect(filtered + stats.linesKept).toBe(4 + 299 * 201);
});
