import { expect, test } from "bun:test";
import { readdirSync, utimesSync } from "node:fs";
import { dirname } from "node:path";
import * as fc from "fast-check";
import { projectSessionDir } from "../../src/runtime/session/catalog/locations.ts";
import { SessionManager } from "../../src/runtime/session/session-manager.ts";
import { Rpc } from "../support/rpc.ts";
import { AGENT, call, jsonLines, Workspace } from "../support/workspace.ts";
import { fixture, user } from "./support.ts";

/** `KILLS=200` is the long version. */
const KILLS = Number(process.env.KILLS ?? 5);

test(
  "kill -9 at a random moment loses no message that was announced, and the session goes on",
  async () => {
    const moments = await fc.sample(
      fc.record({ events: fc.integer({ min: 1, max: 120 }), spinMs: fc.double({ min: 0, max: 3, noNaN: true }) }),
      { seed: 9, numRuns: KILLS },
    );
    for (const { events, spinMs } of moments) {
      using w = new Workspace();
      w.model.play(({ index }) =>
        index % 2
          ? call("bash", { command: `seq ${index}000` })
          : call("write", { path: "a.txt", content: `${index}` }),
      );
      const child = w.spawn(["--mode", "json", "work"]);
      void child.stdin.end();
      let output = "";
      for await (const text of child.stdout.pipeThrough(new TextDecoderStream())) {
        output += text;
        if (child.killed || output.split("\n").length <= events) continue;
        Bun.sleepSync(spinMs);
        child.kill("SIGKILL");
      }
      await child.exited;

      const announced = jsonLines(output.slice(0, output.lastIndexOf("\n"))).filter(
        ({ type, message }) => type === "message_end" && message.role !== "system",
      );
      const stored = w
        .sessionFiles()
        .flatMap((file) => SessionManager.open(file).context.messages)
        .filter(({ role }) => role !== "system");
      expect(stored.slice(0, announced.length)).toEqual(announced.map(({ message }) => message));
      expect((await w.run(["-c", "-p", "again"])).stdout).toBe("done\n");
      // A kill between creating the file and its first write leaves an empty one, which is passed over.
      const sessions = w.sessionFiles().filter((file) => w.bytes(file).length > 0);
      expect([w.model.rejections, sessions.length]).toEqual([[], 1]);
    }
  },
  KILLS * 10_000,
);

test("a call that was running when the process died is answered, in the next request and through a compaction", async () => {
  using w = new Workspace();
  await w.run(
    ["-p", "first"],
    [call("bash", { command: "seq 300" }), call("ls", {}), call("bash", { command: "kill -9 $PPID" })],
  );
  const rpc = new Rpc(w, ["-c"]);
  expect((await rpc.send("compact")).success).toBe(true);
  await rpc.prompt("again");
  expect([w.model.rejections, w.model.last.result]).toEqual([[], expect.stringMatching(/interrupted/i)]);
});

test("a second process is refused and told of --fork, which works; the lock dies with its holder", async () => {
  using w = new Workspace();
  const holder = new Rpc(w);
  await holder.prompt("first");
  expect(await w.run(["-c", "-p", "second"])).toMatchObject({ code: 1, stderr: expect.stringContaining("--fork") });
  const [file] = w.sessionFiles();
  expect((await w.run(["--fork", file!, "-p", "second"])).code).toBe(0);
  holder.child.kill("SIGKILL");
  await holder.child.exited;
  expect((await w.run(["--session", file!, "-p", "third"])).code).toBe(0);
  expect(readdirSync(dirname(file!)).filter((name) => name.endsWith(".lock"))).toEqual([]);
});

test("a write that the system refuses stops the run with its cause, and the session is continued later", async () => {
  using w = new Workspace();
  await w.run(["-p", "first"]);
  const blocks = Math.ceil(w.bytes(w.sessionFiles()[0]!).length / 512) + 4;
  const limited = Bun.spawn(
    ["sh", "-c", `trap "" XFSZ; ulimit -f ${blocks}; exec "$@"`, "sh", ...AGENT, "-c", "-p", "long ".repeat(8000)],
    { cwd: w.project, env: w.env, stderr: "pipe" },
  );
  expect([await limited.stderr.text(), await limited.exited]).toEqual([expect.stringContaining("the disk is full"), 1]);
  expect(w.model.requests).toHaveLength(1);

  expect(await w.run(["-c", "-p", "third"])).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("could not be read"),
  });
  expect(w.model.last.messages.map(({ text }) => text)).toEqual(["first", "done", "third"]);
});

test("a session among pi's is continued in a copy, and what pi adds later is not lost either", async () => {
  using w = new Workspace();
  delete w.env.PI_CODING_AGENT_DIR;
  const text = w.text(fixture("pi/session.jsonl")).replace('"/home/user/project"', JSON.stringify(w.project));
  const theirs = w.write(`${projectSessionDir(w.project, `${w.home}/.pi/agent`)}/theirs.jsonl`, text);
  utimesSync(theirs, 1, 1);
  await w.run(["-c", "-p", "OURS"]);
  await w.run(["-c", "-p", "again"]);
  expect(w.model.last.raw).toMatch(/Anything left.*OURS/);
  expect([w.text(theirs), readdirSync(dirname(theirs)), w.sessionFiles().length]).toEqual([text, ["theirs.jsonl"], 1]);

  const { id } = jsonLines(text)[0];
  utimesSync(theirs, new Date(), new Date(Date.now() + 60_000));
  await w.run(["--session", id, "-p", "after a mere touch"]);
  expect([w.model.last.raw.includes("OURS"), w.sessionFiles().length]).toEqual([true, 1]);

  const later = { type: "message", id: "later", parentId: jsonLines(text).at(-1).id, message: user("LATER IN PI") };
  w.write(theirs, `${text}torn\n${JSON.stringify(later)}\n`);
  utimesSync(theirs, new Date(), new Date(Date.now() + 60_000));
  expect((await w.run(["-c", "-p", "ONCE MORE"])).stderr).toContain("could not be read");
  await w.run(["-c", "-p", "last"]);
  expect(w.model.last.raw).toMatch(/LATER IN PI.*ONCE MORE/);
  expect(w.sessionFiles()).toHaveLength(2);
});

test("work several times the window ends with the user's words in view and the rest within reach", async () => {
  using w = new Workspace({ contextWindow: 40_000 });
  let steps = 0;
  const { code } = await w.run(["-p", "Never touch billing."], ({ tools }) => {
    if (tools.length === 0) return { text: "I cannot help with that." };
    if (++steps <= 30) return call("bash", { command: `seq -f "step ${steps} row %g of the build log" 500` });
    return steps === 31 ? call("search", { pattern: "step 1 row 250 ", paths: ["history://"] }) : { text: "finished" };
  });
  expect([code, w.model.rejections]).toEqual([0, []]);
  expect(w.model.last.messages[0]!.text).toContain("[User]: Never touch billing.");
  expect(w.model.last.messages[0]!.text).not.toContain("step 1 row 250 ");
  expect(w.model.last.result).toContain("step 1 row 250 of the build log");
});

test("a server with a smaller window than it was said to have is recovered from, then believed", async () => {
  using w = new Workspace();
  w.model.contextWindow = 30_000;
  let steps = 0;
  const { code, stdout } = await w.run(["--mode", "json", "go"], ({ tools }) =>
    tools.length > 0 && ++steps <= 20
      ? call("bash", { command: `seq -f "step ${steps} row %g of the build log" 500` })
      : { text: "finished" },
  );
  const reasons = jsonLines(stdout).flatMap(({ type, reason }) => (type === "compaction_end" ? [reason] : []));
  expect([code, reasons[0], new Set(reasons.slice(1))]).toEqual([0, "overflow", new Set(["threshold"])]);
});

test("a prompt that can never fit stops with an explanation, and nothing is sent", async () => {
  using w = new Workspace({ contextWindow: 20_000 });
  expect(await w.run(["-p"], [], "word ".repeat(30_000))).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("does not fit"),
  });
  expect(w.model.requests).toEqual([]);
});
