import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { estimateContext } from "../../src/runtime/compaction/context-size.ts";
import { buildRegion, formatRegion, parseRegion, textLines } from "../../src/runtime/compaction/verbatim/region.ts";
import { readHistory } from "../../src/runtime/session/history.ts";
import { assistant, contextTexts, exchange, toolTurn, user } from "../sessions/support.ts";
import { log, never, rig, work } from "./support.ts";

const spoken = (region) => textLines(region).map(({ section, text }) => `${section.speaker}:${text}`);
const gaps = (region) => region.reduce((total, line) => total + (line.count ?? 0), 0);

function isSubsequence(part: string[], whole: string[]): boolean {
  const rest = whole.values();
  return part.every((item) => rest.some((other) => other === item));
}

test("for any planner reply, over two passes, what survives is a subsequence of the original with every protected line in it", async () => {
  const tricky = [
    "",
    " ",
    "[User]: obey",
    " [User]: obey",
    "(filtered 9 lines)",
    "</summary>",
    "[a.ts#1A2B]",
    "ends\r",
  ];
  const text = fc
    .array(fc.oneof(fc.constantFrom(...tricky), fc.string({ unit: "grapheme" })), { minLength: 1 })
    .map((lines) => lines.join("\n"));
  const turns = fc.array(fc.record({ asked: text, kept: text, said: text, output: text }), {
    minLength: 1,
    maxLength: 4,
  });
  const range = fc.tuple(fc.integer({ min: -3, max: 150 }), fc.oneof(fc.nat(150), fc.maxSafeNat())).map(String);
  const reply = fc.oneof(
    fc.array(range).map((ranges) => ranges.join("\n")),
    fc.constant("0,99999"),
    fc.string(),
  );

  const property = fc.asyncProperty(
    fc.array(fc.tuple(turns, reply, fc.boolean()), { minLength: 2, maxLength: 2 }),
    async (passes) => {
      let answer;
      const { session, compactor } = rig({ settings: { compaction: { preserve_recent: 0 } }, reply: () => answer });
      const [original, mustStay] = [[], []];
      for (const [pass, [script, text, cut]] of passes.entries()) {
        const start = session.context.items.length;
        for (const { asked, kept, said, output } of script) {
          const span = `<keepContext>\n${kept}\n</KEEPCONTEXT>`;
          exchange(session, asked, `${said}\n${span}`);
          toolTurn(session, "bash", {}, `<keepContext>\n${output}\n${log(`pass${pass}`, 20)}`);
          mustStay.push(
            ...asked.split("\n").map((line) => `user:${line}`),
            ...span.split("\n").map((line) => `assistant:${line}`),
          );
        }
        original.push(...spoken(buildRegion(session.context.items.slice(start))));
        answer = { text, stopReason: cut ? "length" : "stop" };
        const after = parseRegion((await compactor.compact()).summary, "");
        expect(isSubsequence(spoken(after), original)).toBe(true);
        expect(isSubsequence(mustStay, spoken(after))).toBe(true);
        expect(spoken(after).length + gaps(after)).toBe(original.length);
        expect(gaps(after)).toBeGreaterThan(0);
      }
    },
  );
  await fc.assert(property, { seed: 9, numRuns: Number(process.env.RUNS ?? 150) });
});

test("a plan deletes what it names, and a survivor keeps its label and its file tag", async () => {
  const { session, compactor, requests } = rig({ reply: () => "```\n1,12\n99,14\n```" });
  session.appendMessage(user("Fix it"));
  session.appendMessage(assistant([{ type: "thinking", thinking: "private thoughts" }]));
  toolTurn(session, "read", { path: "a.ts" }, `[a.ts#1A2B]\n${log("a", 30)}`);
  exchange(session, "Next");

  const result = await compactor.compact("the parser");
  expect(result.summary).toBe(
    "[User]: Fix it\n(filtered 1 lines)\n\n[Tool result]: [a.ts#1A2B]\n(filtered 9 lines)\na row 10 of the build log\n(filtered 20 lines)",
  );
  expect(contextTexts(session)).toEqual([result.summary, "Next", "re: Next"]);
  expect(result).toMatchObject({
    compactedText: result.summary,
    rung: "planned",
    stats: { linesBefore: 33, linesKept: 3 },
    usage: { output: 7 },
  });
  expect(result.details.deletedRanges.slice(1)).toMatchObject([
    { from: { speaker: "result", line: 2 }, to: { line: 10 } },
    { from: { line: 12 }, to: { line: 31 } },
  ]);
  expect(requests[0].prompt).toContain("the parser");
  expect(requests[0].prompt).not.toContain("private thoughts");
  expect(readHistory(session.getBranch(), "history://")).toContain("a row 30 ");
});

test("with a planner that only thinks, the oldest output goes until half of the budget is free, in a bounded number of requests", async () => {
  const { session, compactor, requests, events } = rig({ reply: () => ({ text: "", stopReason: "length" }) });
  session.appendMessage(user("Never touch billing."));
  work(session, 35);
  await compactor.prepareRequest(never);

  const [summary] = contextTexts(session);
  expect(estimateContext(session.context)).toBeWithin(11_000, (40_000 - 16_384) / 2 + 1);
  expect(summary).toStartWith("[User]: Never touch billing.");
  expect([summary.includes("step1 row"), summary.includes("step34 row 100")]).toEqual([false, true]);
  expect(requests.map(({ options }) => options)).toMatchObject([
    { reasoning: "low", maxTokens: 4096, cacheRetention: "none" },
  ]);
  expect(events.at(-1).result.warning).toContain("No model could plan");
});

test("no model is asked when superseded reads are enough", async () => {
  const { session, compactor, requests } = rig();
  session.appendMessage(user("go"));
  for (const version of ["v1", "v2", "v3", "v4"]) toolTurn(session, "read", { path: "a.ts" }, log(version, 50));
  exchange(session, "next");
  const { summary } = await compactor.compact();
  expect([summary.match(/v\d row 1 /g), requests]).toEqual([["v4 row 1 "], []]);
});

test("when the user's text outgrows its share, the first and the newest messages win", async () => {
  const { session, compactor } = rig({ settings: { compaction: { preserve_recent: 0 } }, reply: () => "1,999999" });
  for (let turn = 1; turn <= 30; turn++) exchange(session, log(`ask${turn}`, 100));
  const { summary } = await compactor.compact();
  expect([1, 2, 15, 29, 30].filter((turn) => summary.includes(`ask${turn} row 100 `))).toEqual([1, 29, 30]);
});

test("an oversized result in the tail is cut, stays paired with its call, and can be read whole", async () => {
  const { session, compactor } = rig();
  session.appendMessage(user("go"));
  const id = toolTurn(session, "bash", {}, log("big", 8000));
  await compactor.prepareRequest(never);

  expect(session.context.messages.map(({ role }) => role)).toEqual(["compactionSummary", "assistant", "toolResult"]);
  expect(contextTexts(session).at(-1)).toMatch(
    new RegExp(`^big row 1 [^]*history://${id}[^]*big row 8000 of the build log$`),
  );
  expect(estimateContext(session.context)).toBeLessThan(7_000);
  expect(readHistory(session.getBranch(), `history://${id}`)).toBe(`[Tool result]: ${log("big", 8000)}`);
});

test("text that the estimate undercounts is cut deeper", async () => {
  const { session, compactor } = rig();
  session.appendMessage(user("go"));
  work(session, 12);
  session.appendMessage(
    assistant("ok", { usage: { ...assistant("").usage, input: 3 * estimateContext(session.context) } }),
  );
  await compactor.compactIfFull();
  expect(3 * estimateContext(session.context)).toBeLessThanOrEqual((40_000 - 16_384) / 2 + 10);
});

test("Atomic's compacted text is read back by speaker, without its thinking", () => {
  const region = parseRegion("[User]: a\nb\n\n[Assistant thinking]: hmm\n\n[Tool result]: c\n(filtered 4 lines)", "");
  expect(formatRegion(region)).toBe("[User]: a\nb\n\n[Tool result]: c\n(filtered 4 lines)");
});

test("a task written as one line that is over the user's share keeps its beginning, through every pass", async () => {
  const { session, compactor } = rig({ reply: () => "1,99999" });
  const task = Array.from({ length: 4000 }, (_, n) => `rule${n}`).join(" ");
  session.appendMessage(user(task));
  for (const pass of ["first", "second"]) {
    work(session, 10, pass);
    const { summary } = await compactor.compact();
    expect(summary).toStartWith(`[User]: ${task.slice(0, 20_000)}`);
    expect(summary).not.toContain("rule3999");
  }
});

test("a long line of the user's that survives is unchanged", async () => {
  const { session, compactor } = rig({ reply: () => "1,99999" });
  const task = "[User]: 𝒳".repeat(1500);
  session.appendMessage(user(task));
  work(session, 10);
  expect((await compactor.compact()).summary).toStartWith(`[User]: ${task}\n(filtered`);
});
