import { expect, test } from "bun:test";
import * as fs from "node:fs";
import { join } from "node:path";
import { settleInterruptedChanges } from "../../src/tools/files/writer.ts";
import { until, Workspace } from "../support/workspace.ts";
import { Toolbox } from "./toolbox.ts";

function project(): Toolbox {
  const box = new Toolbox({ plain: "old plain", linked: "old linked", gone: "old gone", link: "no link yet" });
  fs.linkSync(box.path("linked"), box.path("twin"));
  return box;
}

function start(box: Toolbox, action: string, step: number, agentDir = box.root) {
  const script = join(import.meta.dir, "killed-writer.ts");
  return Bun.spawn([process.execPath, script, action, agentDir, String(step)], { cwd: box.cwd });
}

function tree({ cwd }: Toolbox): string[] {
  return (fs.readdirSync(cwd, { recursive: true }) as string[]).sort().map((name) => {
    const status = fs.lstatSync(join(cwd, name));
    return `${name} ${status.mode} ${status.isFile() ? fs.readFileSync(join(cwd, name)) : ""}`;
  });
}

test("a change that is killed at any step is whole or absent after the next start", async () => {
  using finished = project();
  const outcomes = { before: tree(finished), after: [] as string[] };
  await start(finished, "change", 0).exited;
  outcomes.after = tree(finished);
  const seen: string[] = [];
  for (let step = 1; ; step++) {
    using box = project();
    if ((await start(box, "change", step).exited) === 0) break;
    // Settling is killed too.
    if (step % 4 === 1) await start(box, "settle", (step + 3) / 4).exited;
    await settleInterruptedChanges(box.root);
    const outcome = Bun.deepEquals(tree(box), outcomes.after) ? "after" : "before";
    expect([tree(box), fs.readdirSync(join(box.root, "journal"))]).toEqual([outcomes[outcome], []]);
    seen.push(outcome);
  }
  expect(seen.join()).toMatch(/^(before,){8,}after(,after)*$/);
}, 60_000);

test("atomic settles at its start, and keeps and names what the user has changed since", async () => {
  using box = project();
  using w = new Workspace();
  await start(box, "change", 8, w.agentDir).exited;
  expect([box.text("plain"), fs.existsSync(box.path("gone"))]).toEqual(["new plain", false]);
  box.put("plain", "the user's work");
  const { stderr } = await w.run(["-p", "go"]);
  expect(stderr).toContain(`left as they are: ${box.path("plain")}`);
  expect(["plain", "twin", "gone"].map((name) => box.text(name))).toEqual([
    "the user's work",
    "old linked",
    "old gone",
  ]);
});

test("a change that another atomic is still making is left to it", async () => {
  using box = project();
  const child = start(box, "pause", 5);
  try {
    await until("it to stop", () => Bun.spawnSync(["ps", "-o", "stat=", "-p", `${child.pid}`]).stdout.includes("T"));
    expect(await settleInterruptedChanges(box.root)).toEqual([]);
  } finally {
    child.kill("SIGCONT");
  }
  expect([await child.exited, box.text("plain"), fs.existsSync(box.path("gone"))]).toEqual([0, "new plain", false]);
});
