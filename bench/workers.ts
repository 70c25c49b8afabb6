// Runs per second for pools of 1, 2 and 4 workers on PostgreSQL, against a model with a fixed latency.
// Usage: bun bench/workers.ts

import { PostgresCluster } from "../test/servers/postgres-cluster.ts";
import { until, Workspace } from "../test/support/workspace.ts";

const POOL_SIZES = [1, 2, 4];
const SLOTS = 4;
const TASKS_PER_RUN = 2;
const LATENCY_MS = 500;
/** Each slot works through this many runs, so that every pool is measured for about as long. */
const RUNS_PER_SLOT = 8;
const TIME_LIMIT_MS = 120_000;

const WORKFLOW = `import { workflow } from "atomic-agent/workflows";
export default workflow({
  outputs: {},
  async run(ctx) {
    for (let n = 0; n < ${TASKS_PER_RUN}; n++) await ctx.task("task-" + n, { prompt: "Say something." });
  },
});`;

/** From starting the workers on a full queue until the last run has completed. */
async function runsPerSecond(url: string, workers: number): Promise<number> {
  using workspace = new Workspace();
  workspace.config("workflows/bench.ts", WORKFLOW);
  const runs = workers * SLOTS * RUNS_PER_SLOT;
  for (let count = 0; count < runs; count++) {
    const { code, stderr } = await workspace.run(["workflow", "run", "bench", "--db", url, "--detach"]);
    if (code !== 0) throw new Error(stderr);
  }
  workspace.model.play(() => Bun.sleep(LATENCY_MS).then(() => ({ text: "Something." })));

  const began = performance.now();
  const logs = Array.from({ length: workers }, () => {
    const log = { text: "" };
    const { stderr } = workspace.spawn(["worker", "start", "--db", url, "--slots", String(SLOTS)]);
    void (async () => {
      for await (const text of stderr.pipeThrough(new TextDecoderStream())) log.text += text;
    })();
    return log;
  });
  const completed = (): number => logs.flatMap(({ text }) => text.match(/: completed$/gm) ?? []).length;
  await until("every run to complete", () => completed() === runs, TIME_LIMIT_MS);
  return runs / ((performance.now() - began) / 1_000);
}

using cluster = await PostgresCluster.create();
console.log(`${SLOTS} slots a worker, ${TASKS_PER_RUN} tasks a run, ${LATENCY_MS} ms a model request`);
for (const workers of POOL_SIZES) {
  const rate = await runsPerSecond(await cluster.createDatabase(), workers);
  const ceiling = (workers * SLOTS) / ((TASKS_PER_RUN * LATENCY_MS) / 1_000);
  console.log(
    `${workers} workers: ${rate.toFixed(1)} runs/s, ${Math.round((100 * rate) / ceiling)}% of what the model allows`,
  );
}
