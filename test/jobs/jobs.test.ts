import { expect, test } from "bun:test";
import { dialog, open } from "../dock/drive.ts";
import { Rpc } from "../support/rpc.ts";
import { call, until, Workspace } from "../support/workspace.ts";

const start = (command: string, more = {}) => call("bash", { command, background: true, ...more });
const job = (action: string, more = {}) => call("job", { action, ...more });
const results = (w: Workspace) => w.model.requests.slice(1).map(({ result }) => result);
const isAlive = (pid: string) => /^[^Z]/.test(Bun.spawnSync(["ps", "-o", "stat=", "-p", pid.trim()]).stdout.toString());

test.each([false, true])("a job is waited for, fed and read once, and ends with the session (pty: %p)", async (pty) => {
  using w = new Workspace();
  const command = 'echo $$ > pid; read a; echo "GOT_$a"; read b; echo "GOT_$b"; exec sleep 60';
  const script = [
    start(command, { pty }),
    job("input", { text: "one", pattern: "GOT" }),
    job("input", { text: "two", pattern: "GOT_two" }),
    job("output"),
  ];
  expect((await w.run(["-p", "go"], script)).code).toBe(0);
  expect(results(w)).toEqual([
    expect.stringContaining("as job 1"),
    "GOT_one\n[Job 1 running]",
    "GOT_two\n[Job 1 running]",
    "(no new output)\n[Job 1 running]",
  ]);
  await until("the job's end", () => !isAlive(w.text("pid")));
});

test("several jobs need an id; stop kills one; wait gives an exit, and no second report follows", async () => {
  using w = new Workspace();
  const script = [
    start("sleep 60"),
    call("bash", { command: "read a; exit 3", run_in_background: true }),
    job("output"),
    job("stop", { id: 1 }),
    job("input", { text: "", timeout: 30 }),
    job("list"),
  ];
  await w.run(["-p", "go"], script);
  expect(results(w).slice(2)).toEqual([
    expect.stringContaining("Give the id"),
    expect.stringContaining("[Job 1 stopped]"),
    expect.stringContaining("[Job 2 exited with code 3]"),
    "1 stopped: sleep 60\n2 exited with code 3: read a; exit 3",
  ]);
  expect(w.model.last.messages.filter(({ role }) => role === "user")).toHaveLength(1);
});

test("a flood is bounded, a secret is masked, and an answer is not sent for a command that still runs", async () => {
  using w = new Workspace();
  w.env.SHOP_API_KEY = "made-up-value-93k2j4h5g6";
  const command = "read a; seq 1500000; echo $SHOP_API_KEY; echo END; sleep 60";
  await w.run(["-p", "go"], [start(command, { answer: "EARLY" }), job("input", { text: "", pattern: "^END" })]);
  const { result, raw } = w.model.last;
  expect(result).toMatch(/^\[Earlier output is no longer kept.*1500000\n\[secret:SHOP_API_KEY/s);
  expect([result.length < 15_000, raw.includes("made-up-value")]).toEqual([true, false]);
});

test("a wait finds what was printed before the call returned", async () => {
  using w = new Workspace();
  const calls = [start("echo listening; sleep 60"), job("wait", { pattern: "listening" })].flatMap(
    (reply) => reply.calls!,
  );
  await w.run(["-p", "go"], [{ calls }]);
  expect(w.model.last.result).toContain("[Job 1 running]");
});

test("a script's model is told that a job ends with its run", async () => {
  using w = new Workspace();
  expect(await w.tool("bash", { command: "sleep 60", background: true })).toContain("stopped when you finish");
});

test("a job's end wakes an idle agent", async () => {
  using w = new Workspace();
  w.model.play([start("until [ -e go ]; do sleep 0.05; done; echo BUILD_$((6*7)); exit 3"), { text: "Waiting." }]);
  await new Rpc(w).prompt("go");
  w.write("go", "");
  await until("the report", () => /exited with code 3.*BUILD_42/.test(w.model.last.raw));
});

test("what a plain & leaves running is named on exit", async () => {
  using w = new Workspace();
  const { stderr } = await w.run(["-p", "go"], [call("bash", { command: "sleep 60 >/dev/null &" })]);
  const group = Number(/from `sleep 60 >\/dev\/null &`. To stop it: kill -- (-\d+)/.exec(stderr)![1]);
  expect(process.kill(group)).toBe(true);
});

test("a job's log begins where its command did, /reload asks before it stops the job, and its notice unfolds", async () => {
  using w = new Workspace();
  const command =
    "for i in $(seq 50); do echo step$i; sleep 0.005; done; until [ -e go ]; do sleep 0.05; done; echo BAD; exit 2";
  w.model.play([call("bash", { command }), { text: "Moving on." }, { text: "It failed." }]);
  const t = await open(w, ["go"]);
  await t.shows("│ step50");
  t.press("ctrl+x", "b");
  await t.shows("Moving on.");
  await t.hides("to stop");
  await t.submit("/reload");
  expect(await dialog(t, "Reload now?")).toMatchSnapshot();
  t.press("enter");
  await t.hides("Reload now?");
  await t.submit("/tasks");
  await dialog(t, "Tasks");
  t.press("enter");
  await t.shows(/ of 50 · /);
  t.press("escape");
  await dialog(t, "Tasks");
  t.press("escape");
  w.write("go", "");
  await t.shows("It failed.");
  t.press("ctrl+o");
  await t.shows(/✗ Job 1 exited with code 2.*\n +│ BAD/);
});

test("Ctrl+X B lets go of a command, which the footer and /tasks then show", async () => {
  using w = new Workspace();
  const command = "echo FIRST; until [ -e go ]; do sleep 0.05; done; echo SECOND; sleep 60";
  w.model.play([call("bash", { command }), { text: "Moving on." }]);
  const t = await open(w);
  await t.submit("go");
  await t.shows(/^ +\S? *FIRST$/m);
  t.press("ctrl+x", "b");
  await t.shows("Moving on.");
  await t.shows("1 job");
  w.write("go", "");
  await t.submit("/tasks");
  await t.shows(/^ +SECOND$/m);
  t.press("enter");
  await t.shows("f follow");
  expect(t.screen()).toMatchSnapshot();
  t.press("escape");
  await t.shows("1 running");
  t.press("q");
  await t.shows("Stop job 1?");
  t.press("y");
  await t.shows("0 running");
});
