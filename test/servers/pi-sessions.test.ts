// Needs pi on PATH.

import { expect, test } from "bun:test";
import { Rpc } from "../support/rpc.ts";
import { call, Workspace } from "../support/workspace.ts";

/** The same home, project and model, with pi as the agent. */
const withPi = (w: Workspace): Workspace => Object.assign(w, { agent: ["pi"] });

async function stop(rpc: Rpc): Promise<void> {
  void rpc.child.stdin.end();
  await rpc.child.exited;
}

const outline = (w: Workspace) => w.model.last.messages.map(({ role, text }) => `${role}: ${text}`).join("\n");

test("pi continues a session of ours that has branches and a compaction, and we take it back", async () => {
  using w = new Workspace();
  const { agent } = w;
  const ours = new Rpc(w);
  w.model.play([call("bash", { command: "seq -f 'row %g of the log' 300" })]);
  await ours.prompt("FIRST");
  const { leafId } = (await ours.send("get_entries")).data;
  await ours.prompt("ABANDONED");
  await ours.send("navigate_tree", { targetId: leafId });
  await ours.prompt("SECOND");
  w.model.play([{ text: "5,280" }]);
  expect((await ours.send("compact")).success).toBe(true);
  const compacted = (await ours.send("get_entries")).data.leafId;
  await ours.prompt("ABANDONED TOO");
  await ours.send("navigate_tree", { targetId: compacted });
  await stop(ours);

  const pi = new Rpc(withPi(w), ["-c"]);
  await pi.prompt("FROM PI");
  expect(outline(w)).toMatch(
    /\[User\]: FIRST[\s\S]*\(filtered 276 lines\)[\s\S]*\nuser: SECOND\nassistant: done\nuser: FROM PI$/,
  );
  expect(outline(w)).not.toContain("ABANDONED");
  expect((await pi.send("get_session_stats")).data.userMessages).toBe(5);
  await stop(pi);

  expect(await Object.assign(w, { agent }).run(["-c", "-p", "BACK"])).toMatchObject({ code: 0, stderr: "" });
  expect(outline(w)).toMatch(/user: SECOND\nassistant: done\nuser: FROM PI\nassistant: done\nuser: BACK$/);
  expect([w.model.rejections, w.sessionFiles().length]).toEqual([[], 1]);
});

test("we continue a session of pi's that has tool calls and a summary, with our own prompt and tools", async () => {
  using w = new Workspace({ settings: { compaction: { keepRecentTokens: 1 } } });
  const { agent } = w;
  await w.run(["-p", "--no-session", "hello"]);
  const { system, tools } = w.model.last;
  const pi = new Rpc(withPi(w));
  await pi.prompt("SUMMARIZED");
  await pi.prompt("also summarized");
  w.model.play(() => ({ text: "THE SUMMARY" }));
  expect((await pi.send("compact")).success).toBe(true);
  w.model.play([call("bash", { command: "echo RESULT" })]);
  await pi.prompt("KEPT");
  await stop(pi);

  expect(await Object.assign(w, { agent }).run(["-c", "-p", "OURS"])).toMatchObject({ code: 0, stderr: "" });
  expect(outline(w)).toMatch(/THE SUMMARY[\s\S]*user: KEPT[\s\S]*tool: RESULT[\s\S]*user: OURS$/);
  expect(outline(w)).not.toContain("SUMMARIZED");
  expect([w.model.last.system, w.model.last.tools.toSorted(), w.model.rejections]).toEqual([
    system,
    tools.toSorted(),
    [],
  ]);
});
