import { expect, test } from "bun:test";
import { existsSync, readdirSync } from "node:fs";
import { Rpc } from "../support/rpc.ts";
import { call, until, Workspace } from "../support/workspace.ts";
import { git, savedIn } from "./support.ts";

const LINES = "1\n2\n3\n4\n5\n6\n7\n";

function repository(settings = {}) {
  const w = new Workspace({ settings });
  w.write("a.txt", LINES);
  git(w.project, "init", "-q");
  return w;
}

async function work(w: Workspace, rpc: Rpc, prompt: string, command: string) {
  w.model.play([call("bash", { command })]);
  await rpc.prompt(prompt);
}

/** Sends a record, answers its questions in turn, and returns what the user was shown. */
async function shown(rpc: Rpc, type: string, fields: object, ...answers: boolean[]) {
  const from = rpc.records.length;
  const requests = () => rpc.records.slice(from).filter((record) => record.type === "extension_ui_request");
  const done = rpc.send(type, fields);
  for (const [index, confirmed] of answers.entries()) {
    const { id } = await until("a question", () => requests().filter(({ method }) => method === "confirm")[index]);
    rpc.write(JSON.stringify({ type: "extension_ui_response", id, confirmed }));
  }
  await done;
  return requests()
    .map(({ message, text }) => message ?? `editor: ${text}`)
    .join("\n");
}

const command = (rpc: Rpc, message: string, ...answers: boolean[]) => shown(rpc, "prompt", { message }, ...answers);
const conversation = async (rpc: Rpc) => JSON.stringify((await rpc.send("get_messages")).data);

test("prompts are undone one by one and redone after a restart, with the user's own changes kept", async () => {
  using w = repository();
  let rpc = new Rpc(w);
  await work(w, rpc, "FIRST", "echo new > b.txt");
  await work(w, rpc, "SECOND", "echo 8 >> a.txt");
  w.write("a.txt", `mine\n${LINES}8\n`);
  w.write("c.txt", "mine");

  expect(await command(rpc, "/diff")).toMatch(/changed 1 file:\n {2}a.txt {2}\+1 -0\n[\s\S]*\n\+8$/);
  expect(await command(rpc, "/diff session")).toContain("b.txt  +1 -0  (created)");
  expect(await command(rpc, "/undo")).toMatch(/editor: SECOND[\s\S]*a.txt {2}\+0 -1/);
  await command(rpc, "/undo");
  expect([w.text("a.txt"), existsSync(`${w.project}/b.txt`), w.text("c.txt")]).toEqual([
    `mine\n${LINES}`,
    false,
    "mine",
  ]);
  expect(await conversation(rpc)).not.toContain("FIRST");
  expect(await command(rpc, "/undo")).toContain("no prompt to undo");

  rpc.child.kill("SIGKILL");
  await rpc.child.exited;
  rpc = new Rpc(w, ["-c"]);
  await command(rpc, "/redo");
  expect([w.text("a.txt"), w.text("b.txt")]).toEqual([`mine\n${LINES}`, "new\n"]);
  await command(rpc, "/redo");
  expect([w.text("a.txt"), await conversation(rpc)]).toEqual([`mine\n${LINES}8\n`, expect.stringContaining("SECOND")]);
  expect(await command(rpc, "/redo")).toContain("nothing to redo");
});

test("an overlapping change is refused with nobody to ask, overwritten only on a yes, and brought back by /redo", async () => {
  using w = repository();
  await w.run(["-p", "PROMPT"], [call("bash", { command: "echo agent > a.txt" })]);
  w.write("a.txt", "mine\n");
  expect(await w.run(["-c", "-p", "/undo"])).toMatchObject({ code: 1, stderr: expect.stringContaining("a.txt") });

  const rpc = new Rpc(w, ["-c"]);
  await command(rpc, "/undo", false);
  expect([w.text("a.txt"), await conversation(rpc)]).toEqual(["mine\n", expect.stringContaining("PROMPT")]);
  const [folder] = savedIn(await command(rpc, "/undo", true));
  expect([w.text("a.txt"), w.text(`${folder}/a.txt`)]).toEqual([LINES, "mine\n"]);
  await command(rpc, "/redo");
  expect(w.text("a.txt")).toBe("mine\n");
});

test("moving in the tree offers the files of the chosen point, across branches", async () => {
  using w = repository();
  const rpc = new Rpc(w);
  const leaf = async () => (await rpc.send("get_entries")).data.leafId;
  await work(w, rpc, "base", "echo base > a.txt");
  const base = await leaf();
  await work(w, rpc, "left", "echo left > a.txt");
  const left = await leaf();
  expect(await shown(rpc, "navigate_tree", { targetId: base }, true)).toContain("a.txt  +1 -1");
  expect(w.text("a.txt")).toBe("base\n");

  await work(w, rpc, "right", "echo right > b.txt");
  await shown(rpc, "navigate_tree", { targetId: left }, true);
  expect([w.text("a.txt"), existsSync(`${w.project}/b.txt`)]).toEqual(["left\n", false]);
  await shown(rpc, "navigate_tree", { targetId: base }, false);
  expect(w.text("a.txt")).toBe("left\n");
});

test("a queued prompt has a checkpoint of its own, and so does one that was cut off by a crash", async () => {
  using w = repository();
  const script = [
    call("bash", { command: "echo one > a.txt" }),
    { text: "ok" },
    call("bash", { command: "echo two > a.txt; sleep 0.6; kill -9 $PPID" }),
  ];
  w.model.play([async () => (await rpc.send("follow_up", { message: "second" })) && script[0], ...script.slice(1)]);
  const rpc = new Rpc(w);
  await rpc.send("prompt", { message: "first" });
  await rpc.child.exited;
  expect(await w.run(["-c", "-p", "/undo"])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Restored 1 file"),
  });
  expect(w.text("a.txt")).toBe("one\n");
});

test("what a subagent changes after its parent has stopped is undone with the prompt", async () => {
  using w = repository();
  const rpc = new Rpc(w);
  w.model.play(async ({ messages }) => {
    const { text } = messages.at(-1);
    if (text === "go") return call("subagent", { agent: "worker", task: "DELEGATED" });
    if (text !== "DELEGATED") return { text: "done" };
    await rpc.event("agent_end");
    return call("bash", { command: "echo child > a.txt" });
  });
  await rpc.send("prompt", { message: "go" });
  const reportTurn = await until("the report", () => rpc.records.filter(({ type }) => type === "agent_start")[1]);
  await rpc.event("agent_settled", rpc.records.indexOf(reportTurn));
  expect(w.text("a.txt")).toBe("child\n");
  w.write("mine.txt", "later");
  expect(await command(rpc, "/undo")).toContain("Restored 1 file");
  expect([w.text("a.txt"), w.text("mine.txt")]).toEqual([LINES, "later"]);
});

test("a setting turns checkpoints off", async () => {
  using w = repository({ rewind: { enabled: false } });
  expect((await w.run(["-p", "go"], [call("bash", { command: "touch b.txt" })])).code).toBe(0);
  expect(existsSync(`${w.agentDir}/checkpoints`)).toBe(false);
});

test("a store with ruined pages is named with the remedy, and neither moves the conversation nor stops the work", async () => {
  using w = repository();
  await w.run(["-p", "KEPT"], [call("bash", { command: "echo agent > a.txt" })]);
  const store = `${w.agentDir}/checkpoints/${readdirSync(`${w.agentDir}/checkpoints`).sort()[0]}`;
  w.write(store, w.bytes(store).fill(7, 8192));
  const stderr = expect.stringContaining(`${store} is damaged`);
  expect(await w.run(["-c", "-p", "/undo"])).toMatchObject({ code: 1, stderr });
  expect(await w.run(["-c", "-p", "go"], [call("bash", { command: "touch b.txt" })])).toMatchObject({
    code: 0,
    stderr,
  });
  expect([w.model.last.raw.includes("KEPT"), existsSync(`${w.project}/b.txt`)]).toEqual([true, true]);
});
