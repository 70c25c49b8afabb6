// Measures the agent beside a peer, turn about, and prints medians and their ratio.
// usage: PEER=/path/to/pi npm run bench -- [--runs N] [--check] [scenario...]
// With --check it exits 1 where a ratio is over its goal.

import { parseArgs } from "node:util";
import { AGENT } from "../test/support/workspace.ts";
import { median } from "./median.ts";
import { type Figures, scenarios } from "./scenarios.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { runs: { type: "string", default: "5" }, check: { type: "boolean" } },
});
const peer = process.env.PEER?.split(" ");
if (!peer) throw new Error("set PEER to the command to compare against");

function measureOnce(scenario: string, agent: string[]): Promise<Figures> {
  return Bun.$`${process.execPath} ${import.meta.dir}/measure.ts ${scenario} ${agent}`.json();
}

const misses: string[] = [];
console.log("| scenario | figure | agent | peer | ratio | goal |\n|-|-|-|-|-|-|");
for (const name of positionals.length > 0 ? positionals : Object.keys(scenarios)) {
  const scenario = scenarios[name];
  if (!scenario) throw new Error(`no scenario ${name}; there are ${Object.keys(scenarios).join(", ")}`);
  const pairs: [Figures, Figures][] = [];
  for (let run = 0; run < Number(values.runs); run++) {
    pairs.push([await measureOnce(name, AGENT), await measureOnce(name, peer)]);
  }
  for (const [figure, goal] of Object.entries(scenario.goals)) {
    const medianOf = (side: 0 | 1): number => median(pairs.map((pair) => pair[side][figure] ?? Number.NaN));
    const [ours, theirs] = [medianOf(0), medianOf(1)];
    const ratio = (ours / theirs).toFixed(2);
    console.log(`| ${name} | ${figure} | ${ours.toFixed(1)} | ${theirs.toFixed(1)} | ${ratio} | ${goal} |`);
    if (!(ours / theirs <= goal)) misses.push(`${name}.${figure} ${ratio} > ${goal}`);
  }
}
console.log(misses.length > 0 ? `over goal: ${misses.join("; ")}` : "every goal is met");
process.exit(values.check && misses.length > 0 ? 1 : 0);
