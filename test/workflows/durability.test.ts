import { Database as Sqlite } from "bun:sqlite";
import { describe, expect, test } from "bun:test";
import { join } from "node:path";
import { until } from "../support/workspace.ts";
import { type Database, durabilitySuite } from "./durability-suite.ts";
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

describe.concurrent("a local run", () => {
  test("is resumed at once after a kill, in the session of its interrupted task", async () => {
    using w = new Flows();
    const file = w.define(
      "flow",
      `await ctx.task("one", { prompt: "ONE " + Date.now() }); await ctx.task("two", { prompt: "TWO" });`,
    );
    w.model.play([echo, { calls: [{ name: "bash", args: { command: "echo HALF_WAY" } }] }, STALL]);
    const child = w.spawn(["workflow", "run", "flow"]);
    await until("the stall", () => w.model.requests.length === 3);
    const [{ id, status }] = await w.runs();
    expect(status).toBe("running");
    expect((await w.cli("resume", id)).stderr).toContain(`at work in process ${child.pid}`);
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
