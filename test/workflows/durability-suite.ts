// One suite for every database that a pool can run on.

import { expect, test } from "bun:test";
import { call, until } from "../support/workspace.ts";
import { echo, eventually, Flows, promptOf, STALL } from "./support.ts";

/** A short lease, so that its runs are soon taken over, and no free slot to take one over from itself. */
export const DOOMED = { slots: 1, lease: 1 };

export interface Database {
  /** The URL of a database that nobody has used yet. */
  fresh(root: string): Promise<string>;
  /** Makes it unusable until `during` has ended. */
  interrupt(url: string, during: () => Promise<void>): Promise<void>;
}

export class Pool extends Flows {
  url = "";

  static async on(database: Database): Promise<Pool> {
    const pool = new Pool();
    pool.url = await database.fresh(pool.root);
    pool.env.ATOMIC_WORKFLOW_DB = pool.url;
    pool.model.play(echo);
    return pool;
  }

  worker({ slots = 4, lease = 600 } = {}) {
    const child = this.spawn(["worker", "start", "--db", this.url, "--slots", `${slots}`, "--lease", `${lease}`]);
    const worker = {
      child,
      log: "",
      kill(signal: NodeJS.Signals = "SIGKILL") {
        child.kill(signal);
        return child.exited;
      },
    };
    void (async () => {
      for await (const text of child.stderr.pipeThrough(new TextDecoderStream())) worker.log += text;
    })();
    return worker;
  }

  async enqueue(...args: string[]): Promise<string> {
    return (await this.cli("run", ...args, "--detach")).stdout.trim();
  }

  reaches(id: string, status: string) {
    return eventually(`the run to be ${status}`, async () => {
      const run = await this.runs(id);
      return run.status === status ? run : undefined;
    });
  }
}

export function durabilitySuite(database: Database, { concurrent }: { concurrent: boolean }): void {
  const it = test.concurrentIf(concurrent);

  it("another worker finishes a run whose worker was killed in a step", async () => {
    using w = await Pool.on(database);
    w.define(
      "flow",
      `const odd = await ctx.tool("odd", {}, () => (mark("odd"), { z: "nul\\0\\ud800", a: 1 }));
       const one = await ctx.task("one", { prompt: "ONE" });
       const two = await ctx.task("two", { prompt: "TWO {previous}", previous: one });
       return { out: [Object.entries(odd), two.text.includes("TWO <ONE>")] };`,
    );
    w.model.play([echo, STALL, echo]);
    const first = w.worker(DOOMED);
    const outcome = w.cli("run", "flow");
    await until("the second task", () => w.prompts("TWO").length);
    await first.kill();
    w.worker();

    const entries = Object.entries({ z: "nul\0\ud800", a: 1 });
    expect(await outcome).toMatchObject({ code: 0, json: { out: [entries, true] } });
    expect(w.marks).toEqual(["odd"]);
    expect(w.model.requests).toHaveLength(3);
  });

  it("the budget counts what a killed task spent, on a worker that does not have its session", async () => {
    using w = await Pool.on(database);
    w.define("flow", `await ctx.task("one", { prompt: "ONE" });`);
    w.model.play([call("bash", { command: "true" }), STALL]);
    const first = w.worker(DOOMED);
    const id = await w.enqueue("flow", "--budget", "maxTokens=1");
    await until("the stall", () => w.model.requests.length === 2);
    const tokens = await eventually("the spending to show", async () => (await w.runs(id)).tokens);
    await first.kill();
    w.env.ATOMIC_WORKFLOW_RUNS_DIR = `${w.root}/elsewhere`;
    w.worker();

    expect((await w.reaches(id, "blocked")).reason).toContain(`maxTokens is at ${tokens} of 1.`);
    expect(w.model.requests).toHaveLength(2);
  });

  it("a gate outlives every worker, and is not asked again", async () => {
    using w = await Pool.on(database);
    w.define(
      "flow",
      `await ctx.tool("a", {}, () => mark("a")); return { out: await ctx.ui.select("Which?", ["x", "y"]) };`,
    );
    const first = w.worker(DOOMED);
    const { id, code } = await w.cli("run", "flow");
    expect(code).toBe(3);
    await first.kill();

    expect((await w.cli("answer", id, "y")).code).toBe(0);
    expect((await w.cli("answer", id, "x")).stderr).toContain("not waiting for an answer");
    w.worker();
    const run = await w.reaches(id, "completed");
    expect(run.outputs).toEqual({ out: "y" });
    expect(run.stages.map(({ name }) => name)).toEqual(["a", "select"]);
    expect(w.marks).toEqual(["a"]);
  });

  it("a kill in a parallel group repeats only the tasks that had not finished", async () => {
    using w = await Pool.on(database);
    w.define(
      "flow",
      `const all = await ctx.parallel(["FAST1", "SLOW", "FAST2", "FAST3"].map((prompt) => ({ name: "same", prompt })));
       return { out: all.map(({ text }) => text.match(/FAST\\d|SLOW/)[0]) };`,
    );
    w.model.play((request) => (promptOf(request) === "SLOW" ? STALL : echo(request)));
    const first = w.worker(DOOMED);
    const id = await w.enqueue("flow");
    await eventually("three tasks to finish, and one to hang", async () => {
      const finished = (await w.runs(id)).stages.filter(({ status }) => status === "completed");
      return finished.length === 3 && w.prompts("SLOW").length === 1;
    });
    await first.kill();
    w.worker();

    expect((await w.reaches(id, "completed")).outputs).toEqual({ out: ["FAST1", "SLOW", "FAST2", "FAST3"] });
    expect(w.prompts("FAST")).toHaveLength(3);
    expect(w.prompts("SLOW")).toHaveLength(2);
  });

  it("three workers that start together on a new database end every run, though one is killed", async () => {
    using w = await Pool.on(database);
    w.define(
      "flow",
      `await ctx.tool("first", {}, () => mark("first " + ctx.runId));
       await ctx.tool("held", {}, () => (mark("held " + process.pid), fileAppears("go")));
       return { out: (await ctx.task("last", { prompt: "LAST " + ctx.runId })).text };`,
    );
    const workers = [4, 600, 600].map((lease) => w.worker({ slots: 2, lease }));
    const ids = await Promise.all(Array.from({ length: 6 }, () => w.enqueue("flow")));
    const held = () => w.marks.filter((mark) => mark.startsWith("held"));
    await until("every slot to be busy", () => held().length === 6);
    expect(new Set(held()).size).toBe(3);
    await workers[0].kill();
    w.release("go");

    await eventually("every run to end", async () => (await w.runs()).every(({ status }) => status === "completed"));
    expect(w.marks.filter((mark) => mark.startsWith("first")).sort()).toEqual(ids.map((id) => `first ${id}`).sort());
    expect(held()).toHaveLength(8);
    expect(w.prompts("LAST")).toHaveLength(6);
  });

  it("a step that ends while the database is away for longer than the lease is kept", async () => {
    using w = await Pool.on(database);
    w.define(
      "flow",
      `await ctx.tool("slow", {}, async () => { mark("begun"); await fileAppears("go"); mark("ended"); });
       return { out: (await ctx.task("after", { prompt: "AFTER" })).text };`,
    );
    const workers = [w.worker({ lease: 2 }), w.worker({ lease: 2 })];
    await until("both workers", () => workers.every(({ log }) => log.includes("Working for")));
    const id = await w.enqueue("flow");
    await until("the step", () => w.marks.length);
    await database.interrupt(w.url, async () => {
      w.release("go");
      const leaseOver = Bun.sleep(2_100);
      await until("both to notice", () => workers.every(({ log }) => log.includes("Cannot claim runs")));
      await leaseOver;
    });

    expect((await w.reaches(id, "completed")).outputs).toEqual({ out: "<AFTER>" });
    expect(w.marks).toEqual(["begun", "ended"]);
  });

  it("SIGTERM finishes the step in hand and hands the run on without waiting for its lease", async () => {
    using w = await Pool.on(database);
    w.define(
      "flow",
      `await ctx.tool("a", {}, () => (mark("a " + process.pid), fileAppears("go")));
       await ctx.tool("b", {}, () => mark("b " + process.pid));`,
    );
    const first = w.worker();
    const id = await w.enqueue("flow");
    await until("the step", () => w.marks.length);
    const exited = first.kill("SIGTERM");
    await until("the drain", () => first.log.includes("Finishing the current steps"));
    w.release("go");
    expect(await exited).toBe(0);

    const second = w.worker();
    await w.reaches(id, "completed");
    expect(w.marks).toEqual([`a ${first.child.pid}`, `b ${second.child.pid}`]);
  });

  it("pause and quit stop the step that a worker is in", async () => {
    using w = await Pool.on(database);
    w.define(
      "flow",
      `await ctx.tool("a", {}, ({ signal }) => (mark("begun"), fileAppears("never", signal).finally(() => mark("stopped"))));`,
    );
    w.worker();
    const id = await w.enqueue("flow");
    await until("the step", () => w.marks.length === 1);
    await w.cli("pause", id);
    await w.reaches(id, "paused");
    await w.cli("resume", id.slice(0, 8), "--detach");
    await until("the step again", () => w.marks.length === 3);
    await w.cli("quit", id);

    await until("the step to stop", () => w.marks.length === 4);
    expect(w.marks).toEqual(["begun", "stopped", "begun", "stopped"]);
    expect((await w.runs(id)).status).toBe("cancelled");
  });
}
