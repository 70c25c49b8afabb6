import { expect, test } from "bun:test";
import { navigateTree } from "../../src/runtime/agent/navigate-tree.ts";
import { contextTexts, exchange, toolTurn, user } from "../sessions/support.ts";
import { never, rig } from "./support.ts";

function forked(options = {}) {
  const parts = rig(options);
  const answer = exchange(parts.session, "shared");
  const prompt = parts.session.appendMessage(user("try A"));
  const leaf = toolTurn(parts.session, "write", { path: "a.txt" }, "written");
  return { ...parts, answer, prompt, leaf };
}

test("choosing a prompt moves to just before it and hands back its text", async () => {
  const seen = [];
  const { session, scope, answer, prompt, leaf } = forked({ hooks: { session_tree: (event) => seen.push(event) } });
  expect(await navigateTree(scope, prompt, {}, never)).toEqual({ cancelled: false, editorText: "try A" });
  expect(seen).toMatchObject([{ oldLeafId: leaf, newLeafId: answer }]);
  await navigateTree(scope, session.getEntries()[0].id, {}, never);
  expect(contextTexts(session)).toEqual([]);
});

test("a summary covers only the branch that is left, and lands at the destination with its label", async () => {
  const { session, scope, requests, answer, leaf } = forked({ reply: () => "A failed." });
  const { summaryEntry } = await navigateTree(scope, answer, { summarize: true, label: "back" }, never);
  expect(contextTexts(session)).toEqual([
    "shared",
    "re: shared",
    "A failed.\n\n<modified-files>\na.txt\n</modified-files>",
  ]);
  expect([summaryEntry.parentId, summaryEntry.fromId, session.getLabel(summaryEntry.id)]).toEqual([
    answer,
    leaf,
    "back",
  ]);
  expect([requests[0].prompt.includes("try A"), requests[0].prompt.includes("shared")]).toEqual([true, false]);
});

test("an interrupted summary, or an extension's veto, leaves the session where it was", async () => {
  const interrupt = new AbortController();
  const interrupted = forked({ reply: () => interrupt.abort() ?? "" });
  expect(await navigateTree(interrupted.scope, interrupted.answer, { summarize: true }, interrupt.signal)).toEqual({
    cancelled: true,
    aborted: true,
  });
  const vetoed = forked({ hooks: { session_before_tree: () => ({ cancel: true }) } });
  expect(await navigateTree(vetoed.scope, vetoed.answer, {}, never)).toEqual({ cancelled: true });
  for (const { session, leaf } of [interrupted, vetoed]) expect(session.getLeafId()).toBe(leaf);
});
