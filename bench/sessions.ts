// How sessions and checkpoints scale. Each figure stands beside the plainest way of doing the same reading.
// usage: bun bench/sessions.ts [open] [list] [checkpoints]

import { readFileSync } from "node:fs";
import { Checkpoints } from "../plugins/rewind/checkpoints.ts";
import { projectSessionDir } from "../src/runtime/session/catalog/locations.ts";
import { searchSessions } from "../src/runtime/session/catalog/search.ts";
import { SessionManager } from "../src/runtime/session/session-manager.ts";
import { SessionStore } from "../src/runtime/session/session-store.ts";
import { git } from "../test/rewind/support.ts";
import { Workspace } from "../test/support/workspace.ts";
import { median } from "./median.ts";
import { writeLongSession } from "./samples.ts";

const RUNS = 7;
const APPENDS = 1_000;

async function report(name: string, work: () => unknown, runs = RUNS): Promise<void> {
  const times: number[] = [];
  for (let run = 0; run < runs; run++) {
    const start = performance.now();
    await work();
    times.push(performance.now() - start);
  }
  console.log(`| ${name} | ${median(times).toFixed(1)} ms |`);
}

function parseWhole(path: string): unknown[] {
  return readFileSync(path, "utf8")
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
}

const scenarios: Record<string, (w: Workspace) => Promise<void>> = {
  async open(w) {
    for (const count of [10_000, 100_000]) {
      const path = writeLongSession(w, count);
      await report(`JSON.parse of ${count} messages`, () => parseWhole(path));
      await report("open and project them", () => SessionManager.open(path).context);
      const session = SessionManager.open(path);
      await report(`append ${APPENDS} more`, () => {
        for (let n = 0; n < APPENDS; n++) {
          session.appendMessage({ role: "user", content: `After ${session.context.messages.length}`, timestamp: 0 });
        }
      });
      session.close();
    }
  },

  async list(w) {
    const text = w.text(writeLongSession(w, 200));
    const folder = projectSessionDir(w.project, w.agentDir);
    const paths = Array.from({ length: 2_000 }, (_, n) => w.write(`${folder}/${n}.jsonl`, text));
    const store = new SessionStore({ cwd: w.project, agentDir: w.agentDir });
    await report("JSON.parse of 2,000 sessions of 200 messages", () => paths.map((path) => parseWhole(path).length), 1);
    await report("list them, the first time", () => store.list("all"), 1);
    await report("list them again", () => store.list("all"));
    const sessions = await store.list("all");
    await report("search all of their text", () => Array.fromAsync(searchSessions(sessions, "absent")), 1);
  },

  async checkpoints(w) {
    for (let n = 0; n < 50_000; n++)
      w.write(`package${n % 40}/module${n % 2_000}/${n}.ts`, `export const value = ${n};\n`.repeat(40));
    git(w.project, "init");
    git(w.project, "add", "--all");
    git(w.project, "-c", "gc.auto=0", "commit", "--quiet", "--message=all");
    const checkpoints = new Checkpoints({ root: w.project, agentDir: w.agentDir, sessionFile: undefined });
    await report("first checkpoint of 50,000 files", () => checkpoints.snapshot(), 1);
    await report("git status", () => git(w.project, "status", "--porcelain"));
    await report("a later checkpoint, after a new file", () => {
      w.write(`${crypto.randomUUID()}.txt`, "new");
      return checkpoints.snapshot();
    });
    await report("one when no file has been added or removed", () => checkpoints.snapshot());
    await checkpoints.close();
  },
};

const chosen = process.argv.slice(2);
console.log("| Work | Median wall time |\n|-|-|");
for (const [name, measure] of Object.entries(scenarios)) {
  if (chosen.length > 0 && !chosen.includes(name)) continue;
  using w = new Workspace();
  await measure(w);
}
