import { expect, test } from "bun:test";
import { dialog } from "../dock/drive.ts";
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
  await terminal.shows(/● scout {2}thinking · look around .* · \w{8}$/m);

  for (const command of ["/new", "/reload"]) {
    await terminal.submit(command);
    await terminal.shows(/That stops 1 subagent.*› No/s);
    terminal.press("enter");
    await terminal.hides("That stops");
  }

  await terminal.submit("/tasks");
  const board = await dialog(terminal, "Tasks");
  expect(board.replace(/ +\S+, \S+ tokens · \w{8}/, "  FIGURES")).toMatchSnapshot();
  expect(terminal.screen().match(/thinking · look around/g)).toHaveLength(1);
  terminal.press("q");
  await terminal.shows(/Quit scout.*› No/s);
  terminal.press("enter");
  await terminal.shows("1 running");
  terminal.press("enter");
  expect(await dialog(terminal, "scout", "● bash printf")).toMatchSnapshot();
  terminal.press("enter");
  await terminal.shows("Steer scout");
  await terminal.submit("STEERING");
  await terminal.shows("enter steer");
  released.resolve();

  await terminal.until("the parent's turn", () => w.notice.includes("REPORT\n\nNOTED"));
  await terminal.hides("/tasks to watch");
});

test("a child's running command shows its output as it arrives", async () => {
  using w = new Family();
  const command = `until [ -e go ]; do sleep 0.02; done; echo LIVE$((1+1)); sleep 20`;
  w.model.play(w.script([], () => call("bash", { command })));
  const terminal = new TestTerminal(w);
  await terminal.ready();
  await terminal.submit("/run scout build");
  await terminal.shows("until [");
  await terminal.submit("/tasks");
  await terminal.shows("enter open");
  terminal.press("enter");
  await terminal.shows("enter steer");
  w.write("go", "");
  await terminal.shows("│ LIVE2");
});
