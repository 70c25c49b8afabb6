import { Database as Sqlite } from "bun:sqlite";
import { describe, expect, test } from "bun:test";
import { cpSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { call, until } from "../support/workspace.ts";
import { type Database, durabilitySuite, Pool } from "./durability-suite.ts";
import { echo, Flows, STALL } from "./support.ts";

const sqlite: Database = {
  fresh: async (root) => `sqlite:${join(root, "pool.db")}`,
  async interrupt(url, during) {
    using database = new Sqlite(url.slice("sqlite:".length));
    database.run("PRAGMA busy_timeout = 10000; BEGIN EXCLUSIVE");
    await during();
    database.run("COMMIT");
  },
};

describe("a pool on SQLite", () => durabilitySuite(sqlite, { concurrent: true }));

describe.concurrent("a pool's run that has edited files", () => {
  /** Leaves it at a question, with a copy of the checkout as it first was in `other`. */
  async function waiting(w: Pool, start = "") {
    for (const name of ["kept", "changed", "removed"]) w.write(name, "old");
    w.write(".gitignore", "built");
    cpSync(w.project, `${w.root}/other`, { recursive: true });
    w.define(
      "flow",
      `${start} await ctx.task("edit", { prompt: "EDIT" });
       await ctx.tool("make", {}, () => Bun.write(ctx.cwd + "/made", "new"));
       await ctx.ui.confirm("Go on?");
       await ctx.tool("next", {}, () => mark("next"));`,
    );
    w.model.play([call("bash", { command: "echo new > changed; rm removed; touch built" })]);
    w.worker();
    return (await w.cli("run", "flow")).id;
  }

  function moveToOtherMachine(w: Pool) {
    renameSync(w.project, `${w.root}/first`);
    renameSync(`${w.root}/other`, w.project);
  }

  test("stops on a machine that lacks the edits, until they are copied there", async () => {
    using w = await Pool.on(sqlite);
    const id = await waiting(w);
    moveToOtherMachine(w);
    await w.cli("answer", id, "yes");
    expect((await w.reaches(id, "blocked")).reason).toMatch(
      /edits to (changed, removed|removed, changed), made\. Copy/,
    );
    expect(w.marks).toEqual([]);

    Bun.spawnSync(["sh", "-c", "cp ../first/changed ../first/made . && rm removed"], { cwd: w.project });
    expect((await w.cli("resume", id)).code).toBe(0);
    expect(w.marks).toEqual(["next"]);
  });

  test("stops on a machine that lacks what its tools wrote to an ignored file, as a later step left it", async () => {
    using w = await Pool.on(sqlite);
    w.write(".gitignore", "local");
    cpSync(w.project, `${w.root}/other`, { recursive: true });
    w.define(
      "flow",
      `await ctx.task("edit", { prompt: "EDIT" });
       await ctx.tool("amend", {}, () => Bun.write(ctx.cwd + "/local/notes", "second"));
       await ctx.ui.confirm("Go on?");
       await ctx.tool("next", {}, () => mark("next"));`,
    );
    w.model.play([call("write", { path: "local/notes", content: "first" })]);
    w.worker();
    const { id } = await w.cli("run", "flow");
    moveToOtherMachine(w);
    await w.cli("answer", id, "yes");
    expect((await w.reaches(id, "blocked")).reason).toContain("edits to local/notes.");
    w.write("local/notes", "second");
    expect([(await w.cli("resume", id)).code, w.marks]).toEqual([0, ["next"]]);
  });

  test("goes on if the workflow fetches them as it starts", async () => {
    using w = await Pool.on(sqlite);
    const fetch = "cd ../first && cp changed made ../project && rm ../project/removed";
    const id = await waiting(w, `Bun.spawnSync(["sh", "-c", "${fetch}"], { cwd: ctx.cwd });`);
    moveToOtherMachine(w);
    await w.cli("answer", id, "yes");
    await w.reaches(id, "completed");
  });

  test("does not count its own database among them", async () => {
    using w = await Pool.on({ ...sqlite, fresh: async (root) => `sqlite:${root}/project/pool.db` });
    const id = await waiting(w);
    rmSync(`${w.project}/.atomic/pool`, { recursive: true });
    await w.cli("answer", id, "yes");
    await w.reaches(id, "completed");
  });

  test("goes on in the same copy, though the user has changed those files", async () => {
    using w = await Pool.on(sqlite);
    const id = await waiting(w);
    w.write("changed", "the user's");
    await w.cli("answer", id, "yes");
    await w.reaches(id, "completed");
    expect(readdirSync(`${w.project}/.atomic/pool`)).toEqual([".gitignore"]);
  });
});

describe.concurrent("a local run", () => {
  test("is resumed at once after a kill, in the session of its interrupted task", async () => {
    using w = new Flows();
    const file = w.define(
      "flow",
      `await ctx.task("one", { prompt: "ONE" }); await ctx.task("two", { prompt: "TWO" });`,
    );
    w.model.play([echo, { calls: [{ name: "bash", args: { command: "echo HALF_WAY" } }] }, STALL]);
    const child = w.spawn(["workflow", "run", "flow"]);
    await until("the stall", () => w.model.requests.length === 3);
    const [{ id, status }] = await w.runs();
    expect(status).toBe("running");
    expect((await w.cli("resume", id)).stderr).toContain(`running in process ${child.pid}`);
    child.kill("SIGKILL");
    await child.exited;
    expect((await w.runs(id)).status).toBe("crashed");

    w.write(file, `${w.text(file)}\n// edited`);
    const { code, stderr } = await w.cli("resume", id, "--message", "BE_QUICK");
    expect(code).toBe(0);
    expect(stderr).toContain("has changed since the run began");
    expect(w.model.requests).toHaveLength(4);
    expect(w.model.last.raw).toMatch(/HALF_WAY.*cut short.*TWO.*BE_QUICK/s);
  });

  test("counts the time of a step that was killed", async () => {
    using w = new Flows();
    w.define(
      "flow",
      `await ctx.tool("slow", {}, async () => { await Bun.sleep(700); mark("begun"); await fileAppears("never"); });`,
    );
    const child = w.spawn(["workflow", "run", "flow", "--budget", "maxDurationMs=20000"]);
    await until("the step", () => w.marks.length);
    child.kill("SIGKILL");
    await child.exited;
    const { code, stderr } = await w.cli("resume", (await w.runs())[0].id, "--budget", "maxDurationMs=390");
    expect([code, stderr, w.marks]).toEqual([3, expect.stringContaining("budget is used up"), ["begun"]]);
  });

  test.each([
    ["prompt", `await ctx.task("t", { prompt: "DO " + file })`],
    ["reads", `await ctx.task("t", { prompt: "DO", reads: [file] })`],
    ["cwd", `await ctx.task("t", { prompt: "DO", cwd: file + ".d" })`],
    ["earlier turns", `const s = ctx.stage("t"); await s.prompt("SEE " + file); await s.prompt("DO")`],
  ])("never gives a task the saved answer of one that differs in its %s", async (_, step) => {
    using w = new Flows();
    for (const path of ["a", "b", "a.d/x", "b.d/x"]) w.write(path, "x");
    w.define("flow", `const file = process.env.FILE; ${step}; await ctx.ui.confirm("Go on?");`);
    w.model.play(echo);
    w.env.FILE = "a";
    const { id } = await w.cli("run", "flow");
    await w.cli("answer", id, "yes");
    w.env.FILE = "b";
    expect(await w.cli("resume", id)).toMatchObject({ code: 0, stderr: expect.stringContaining('"t" runs again') });
    expect(w.prompts("DO")).toHaveLength(2);
  });

  test("is paused by Ctrl+C, which its own catch and finally never see", async () => {
    using w = new Flows();
    w.define(
      "flow",
      `try { await ctx.task("a", { prompt: "A" }); } catch { mark("caught"); } finally { mark("finally"); }`,
    );
    w.model.play([STALL]);
    const child = w.spawn(["workflow", "run", "flow"]);
    await until("the request", () => w.model.requests.length);
    child.kill("SIGINT");
    expect(await child.exited).toBe(3);
    const [{ id, status }] = await w.runs();
    expect([status, w.marks]).toEqual(["paused", []]);
    expect((await w.cli("resume", id)).code).toBe(0);
    expect(w.marks).toEqual(["finally"]);
  });
});
