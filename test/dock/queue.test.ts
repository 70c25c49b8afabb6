import { expect, test } from "bun:test";
import type { TestTerminal } from "../support/terminal.ts";
import { call, Workspace } from "../support/workspace.ts";
import { editorHolds, lastPrompts, open } from "./drive.ts";

async function queueTwo(t: TestTerminal): Promise<void> {
  t.type("afterwards");
  t.press("alt+enter");
  await t.shows(/↳ afterwards +when the agent is done/);
  await t.submit("steer it");
  await t.shows(/↳ steer it +after this step/);
}

async function startStalled(w: Workspace): Promise<TestTerminal> {
  w.model.play([{ text: "halfway ".repeat(10), fault: "stall" }]);
  const t = await open(w);
  await t.submit("start");
  await t.shows("halfway");
  await queueTwo(t);
  return t;
}

test("steering goes out after the tools, and a follow-up once the agent is done", async () => {
  using w = new Workspace();
  const answer = Promise.withResolvers<void>();
  w.model.play([
    () => answer.promise.then(() => call("bash", { command: "true" })),
    { text: "steered" },
    { text: "followed" },
  ]);
  const t = await open(w);
  await t.submit("start");
  await t.shows("to stop");
  await queueTwo(t);
  await t.shows("to edit");
  expect(t.rows().slice(-8, -2).join("\n")).toMatchSnapshot();
  answer.resolve();
  await t.shows("followed");
  expect(w.model.requests.map(({ messages }) => messages.at(-1)!.text)).toEqual(["start", "steer it", "afterwards"]);
});

test("Escape holds the queue, and the next message releases it once", async () => {
  using w = new Workspace();
  const t = await startStalled(w);
  t.press("escape");
  await t.shows("held for your next message");
  await t.hides("to stop");
  expect(w.model.requests).toHaveLength(1);
  await t.submit("go on");
  await t.until("the follow-up", () => lastPrompts(w).includes("afterwards"));
  expect(lastPrompts(w)).toEqual(["start", "go on", "steer it", "afterwards"]);
});

test("Alt+Up takes the queue back into the editor", async () => {
  using w = new Workspace();
  const t = await startStalled(w);
  t.type("draft");
  t.press("alt+up");
  await editorHolds(t, "afterwards\n\nsteer it\n\ndraft");
  await t.hides("↳");
});

test("Ctrl+C stops the work, then clears the editor, then quits without sending what is held", async () => {
  using w = new Workspace();
  const t = await startStalled(w);
  t.type("draft");
  t.press("ctrl+c");
  await t.hides("to stop");
  await editorHolds(t, "draft");
  t.press("ctrl+c", "ctrl+c");
  expect(await t.exited).toBe(0);
  expect(w.model.requests).toHaveLength(1);
});
