import { expect, test } from "bun:test";
import { call, Workspace } from "../support/workspace.ts";

const check = (command: string) => call("bash", { command, answer: "ALL_DONE" }).calls!;
const write = (path: string, content = "x\n") => call("write", { path, content }).calls!;

test("an answer that comes with a passing check ends the run without another request", async () => {
  using w = new Workspace();
  const { stdout, code } = await w.run(
    ["-p", "go"],
    [{ calls: [...write("a.txt"), ...check("test -f a.txt && echo 'a; b' 2>&1")] }],
  );
  expect([stdout.trim(), code, w.model.requests.length]).toEqual(["ALL_DONE", 0, 1]);
  await w.run(["-c", "-p", "more"]);
  expect(w.model.last.messages.slice(-2).map(({ role, text }) => [role, text])).toEqual([
    ["assistant", "ALL_DONE"],
    ["user", "more"],
  ]);
});

test.each([
  ["a call failed", check("false")],
  ["a call failed", [...call("read", { path: "missing" }).calls!, ...check("true")]],
  ["can hide a failure", check("false | cat")],
  ["can hide a failure", check("false\ntrue")],
  ["not the last call", [...check("true"), ...write("a.txt")]],
  ["no test ran", check("echo '  0 passing (1ms)'")],
])("it is held back, and the model is told, when %s", async (reason, calls) => {
  using w = new Workspace();
  const { stdout } = await w.run(["-p", "go"], [{ calls }, { text: "SECOND_THOUGHTS" }]);
  expect(stdout.trim()).toBe("SECOND_THOUGHTS");
  expect(w.model.last.messages.at(-1)!.text).toContain(reason);
});

test("after a failed edit the reply's commands are not run, but its reads are", async () => {
  using w = new Workspace();
  w.write("a.txt", "PEARS\n");
  const calls = [
    ...write("a.txt"),
    ...call("bash", { command: "echo RAN_$((6*7))" }).calls!,
    ...call("read", { path: "a.txt" }).calls!,
  ];
  await w.run(["-p", "go"], [{ calls }]);
  expect(w.model.last.raw).toMatch(/Not run, since an edit before it failed.*1:PEARS/);
  expect(w.model.last.raw).not.toContain("RAN_42");
});
