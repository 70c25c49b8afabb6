import { afterAll, describe, expect, setDefaultTimeout, test } from "bun:test";
import { until } from "../support/workspace.ts";
import { type Database, DOOMED, durabilitySuite, Pool } from "../workflows/durability-suite.ts";
import { PostgresCluster } from "./postgres-cluster.ts";

setDefaultTimeout(90_000);
const cluster = await PostgresCluster.create();
afterAll(() => cluster[Symbol.dispose]());

const postgres: Database = {
  fresh: () => cluster.createDatabase(),
  async interrupt(_url, during) {
    await cluster.stop("immediate");
    await during().finally(() => cluster.start());
  },
};

describe("a pool on PostgreSQL", () => {
  durabilitySuite(postgres, { concurrent: false });

  test("every step of busy workers runs once through an orderly restart", async () => {
    using w = await Pool.on(postgres);
    w.define(
      "flow",
      `for (let n = 0; n < 150; n++) await ctx.tool("step", n, () => (mark(ctx.runId + " " + n), Bun.sleep(10)));`,
    );
    const ids = await Promise.all([1, 2, 3, 4].map(() => w.enqueue("flow")));
    for (const _ of [1, 2]) w.worker({ lease: 10 });
    await until("some steps", () => w.marks.length > 40);
    await cluster.stop("fast");
    await cluster.start();

    for (const id of ids) expect((await w.reaches(id, "completed")).stages).toHaveLength(150);
    expect(w.marks).toHaveLength(600);
  });

  test("a worker that was frozen past its lease starts no further step", async () => {
    using w = await Pool.on(postgres);
    w.define(
      "flow",
      `await ctx.tool("a", {}, () => (mark("a"), fileAppears("go"))); await ctx.tool("b", {}, () => mark("b"));`,
    );
    const frozen = w.worker(DOOMED);
    const id = await w.enqueue("flow");
    await until("the step", () => w.marks.length === 1);
    frozen.child.kill("SIGSTOP");
    w.worker();
    await until("the takeover", () => w.marks.length === 2);
    w.release("go");
    await w.reaches(id, "completed");
    frozen.child.kill("SIGCONT");

    await until("it to let go", () => frozen.log.includes("completed"));
    expect(w.marks).toEqual(["a", "a", "b"]);
  });

  test("a run that kills three workers in a row is failed, and not handed to a fourth", async () => {
    using w = await Pool.on(postgres);
    w.define("flow", `await ctx.tool("fatal", {}, () => process.kill(process.pid, "SIGKILL"));`);
    const id = await w.enqueue("flow");
    for (const _ of [1, 2, 3]) await w.worker(DOOMED).child.exited;
    w.worker();
    expect((await w.reaches(id, "failed")).reason).toContain("3 workers in a row died or stalled");
  });

  test("pools in one database do not see each other's runs", async () => {
    using w = await Pool.on(postgres);
    w.define("flow", "");
    await w.enqueue("flow", "--pool", "other");
    w.worker();
    expect((await w.cli("run", "flow")).code).toBe(0);
    expect((await w.runs()).map(({ status }) => status)).toEqual(["completed"]);
    expect((await w.runs("--pool", "other")).map(({ status }) => status)).toEqual(["queued"]);
  });

  test("a wrong database is named, and its password is not", async () => {
    using w = await Pool.on(postgres);
    const url = `${w.url.replace("atomic@", "atomic:hunter2@")}_missing`;
    const { code, stderr } = await w.cli("status", "--db", url);
    expect(code).toBe(1);
    expect(stderr).toMatch(/_missing.*does not exist/);
    expect(stderr).not.toContain("hunter2");
  });
});
