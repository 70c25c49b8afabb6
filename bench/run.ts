// Measures the agent and its yardstick alternately, and prints their medians and ratio. docs/performance.md has the method.
// usage: PEER=/path/to/pi npm run bench -- [--runs N] [--check] [scenario...]
// With --check it exits 1 where a ratio is over its goal.

import { parseArgs } from "node:util";
import { AGENT, Workspace } from "../test/support/workspace.ts";
import { agentScenarios, type Figures } from "./agent-scenarios.ts";
import { featureScenarios, type Pair } from "./feature-scenarios.ts";
import { median } from "./median.ts";

interface Row {
  figure: string;
  goal: number;
  pairs: Pair[];
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { runs: { type: "string", default: "5" }, check: { type: "boolean" } },
});
const names = [...Object.keys(agentScenarios), ...Object.keys(featureScenarios)];

function repeat<Result>(measure: () => Promise<Result>): Promise<Result[]> {
  return Array.fromAsync({ length: Number(values.runs) }, measure);
}

async function rowsOf(name: string, peer: string[]): Promise<Row[]> {
  const feature = featureScenarios[name];
  if (feature) {
    using w = new Workspace();
    const measure = feature.prepare(w, peer);
    // The first run warms the caches.
    await measure();
    return [{ figure: "cpuMs", goal: feature.goal, pairs: await repeat(measure) }];
  }
  const goals = agentScenarios[name]?.goals;
  if (!goals) throw new Error(`no scenario ${name}; there are ${names.join(", ")}`);
  const measure = (agent: string[]): Promise<Figures> =>
    Bun.$`${process.execPath} ${import.meta.dir}/measure.ts ${name} ${agent}`.json();
  const runs = await repeat(async () => ({ ours: await measure(AGENT), theirs: await measure(peer) }));
  return Object.entries(goals).map(([figure, goal]) => ({
    figure,
    goal,
    pairs: runs.map(({ ours, theirs }) => [ours[figure] ?? Number.NaN, theirs[figure] ?? Number.NaN]),
  }));
}

const peer = process.env.PEER?.split(" ");
if (!peer) throw new Error("set PEER to the command to compare against");
const misses: string[] = [];
console.log("| scenario | figure | agent | yardstick | ratio | goal |\n|-|-|-|-|-|-|");
for (const name of positionals.length > 0 ? positionals : names) {
  for (const { figure, goal, pairs } of await rowsOf(name, peer)) {
    const [ours, theirs] = [median(pairs.map(([ours]) => ours)), median(pairs.map(([, theirs]) => theirs))];
    const ratio = (ours / theirs).toFixed(2);
    console.log(`| ${name} | ${figure} | ${ours.toFixed(1)} | ${theirs.toFixed(1)} | ${ratio} | ${goal} |`);
    if (!(ours / theirs <= goal)) misses.push(`${name}.${figure} ${ratio} > ${goal}`);
  }
}
console.log(misses.length > 0 ? `over goal: ${misses.join("; ")}` : "every goal is met");
process.exit(values.check && misses.length > 0 ? 1 : 0);
