import { test } from "bun:test";
import { TestTerminal } from "../support/terminal.ts";
import { call } from "../support/workspace.ts";
import { Family, taskOf } from "./support.ts";

test("a child shows below the editor, and can be attached to and steered without losing its report", async () => {
  using w = new Family();
  const released = Promise.withResolvers<void>();
  w.model.play(
    w.script([], async (request) => {
      if (taskOf(request) === "STEERING") return { text: "NOTED" };
      if (!request.result) return call("bash", { command: "printf 'seen\\033]0;owned\\007'" });
      await released.promise;
      return { text: "REPORT" };
    }),
  );
  const terminal = new TestTerminal(w);
  await terminal.ready();
  await terminal.submit("/run scout look around");
  await terminal.shows(/● scout \w{8} {2}look around · thinking/);

  await terminal.submit("/new");
  await terminal.shows("That stops 1 subagent");
  terminal.press("escape");
  await terminal.hides("That stops");

  await terminal.submit("/tasks");
  await terminal.shows("1 child at work");
  terminal.press("enter");
  await terminal.shows("● bash printf");
  terminal.press("enter");
  await terminal.shows("Steer scout");
  await terminal.submit("STEERING");
  await terminal.shows("enter steer");
  released.resolve();

  await terminal.until("the parent's turn", () => w.notice.includes("REPORT\n\nNOTED"));
  await terminal.hides("/tasks to watch");
});
