// The tables of a round: atomic beside pi, on the tasks that both have played.

import { type RunResult, readResult } from "./store.ts";
import { tasks } from "./tasks.ts";

interface Pair {
  task: string;
  atomic: RunResult;
  pi: RunResult;
}

type Figure = (result: RunResult) => number;

const FIGURES: Record<string, Figure> = {
  Solved: ({ solved }) => Number(solved),
  Requests: ({ requests }) => requests,
  "Input tokens": ({ input }) => input,
  "Output tokens": ({ output }) => output,
  "Cost with caching, cents": ({ cost }) => cost * 100,
};

const format = (value: number): string => value.toLocaleString("en-US", { maximumFractionDigits: 1 });

function table(head: string[], rows: string[][]): string {
  return [head, head.map(() => "-"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

/** atomic's sum, pi's sum and their ratio. */
function compare(pairs: Pair[], figure: Figure): [string, string, string] {
  const ours = pairs.reduce((sum, pair) => sum + figure(pair.atomic), 0);
  const theirs = pairs.reduce((sum, pair) => sum + figure(pair.pi), 0);
  return [format(ours), format(theirs), theirs > 0 ? (ours / theirs).toFixed(2) : "-"];
}

function totals(pairs: Pair[]): string {
  const sources = new Set(
    pairs.flatMap(({ atomic, pi }) => Object.keys({ ...atomic.inputBySource, ...pi.inputBySource })),
  );
  const rows = [
    ...Object.entries(FIGURES).map(([name, figure]) => [name, ...compare(pairs, figure)]),
    ...[...sources]
      .sort()
      .map((source) => [`Input: ${source}`, ...compare(pairs, ({ inputBySource }) => inputBySource[source] ?? 0)]),
  ];
  return table(["", "atomic", "pi", "Ratio"], rows);
}

function byTask(pairs: Pair[]): string {
  const rows = pairs.map((pair) => {
    const cells = Object.values(FIGURES).map((figure) => compare([pair], figure));
    return [pair.task, ...cells.map(([ours, theirs, ratio]) => `${ours} / ${theirs} (${ratio})`)];
  });
  return table(["Task (atomic / pi)", ...Object.keys(FIGURES)], rows);
}

/** pi's run of a task is taken from the first of `peerRounds` that has one. */
export async function report(round: string, peerRounds: string[]): Promise<string> {
  const pairs: Pair[] = [];
  const unpaired: string[] = [];
  for (const { name: task } of tasks) {
    const atomic = await readResult({ round, agent: "atomic", task });
    const pi = (await Promise.all(peerRounds.map((round) => readResult({ round, agent: "pi", task })))).find(Boolean);
    if (atomic && pi) pairs.push({ task, atomic, pi });
    else if (atomic || pi) unpaired.push(`${task} (${atomic ? "atomic" : "pi"})`);
  }
  const leftOut = unpaired.length > 0 ? [`Left out, as only one agent has a result: ${unpaired.join(", ")}.`] : [];
  if (pairs.length === 0) throw new Error([`no task of ${round} has a result in both agents.`, ...leftOut].join(" "));
  const models = new Set(pairs.flatMap(({ atomic, pi }) => [atomic.model, pi.model]));
  const heading = `Round ${round}, with pi from ${peerRounds.join(", ")}. Tasks: ${pairs.length}. Model: ${[...models].join(", ")}.`;
  return [heading, totals(pairs), byTask(pairs), ...leftOut].join("\n\n");
}
