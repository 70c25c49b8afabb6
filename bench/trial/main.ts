// Measures what atomic and pi spend on the same tasks. docs/performance.md has the method.

import { describeError } from "./errors.ts";
import { judgeVersion } from "./project.ts";
import { reply, show, start } from "./relay.ts";
import { report } from "./report.ts";
import { parseRunName } from "./store.ts";
import { findTask, type Task, tasks } from "./tasks.ts";

const USAGE = `usage: bun bench/trial/main.ts <command>      A run is named <round>/<atomic|pi>/<task>.
  tasks                           list the tasks
  verify [set or task...]         fetch the sources, and check that the tests fail before and pass after
  start <run>                     start a run and print its first request
  reply <run> < reply             send a reply and print what is new in the next request
  show <run> [page]               print that request again
  hosted <run> <model>            let a hosted model play a run
  report <round> [pi's round...]  compare atomic's runs with pi's`;

async function verify(task: Task): Promise<void> {
  const [before, after] = [await judgeVersion(task, task.from), await judgeVersion(task, task.to)];
  const sound = !before.passed && after.passed;
  console.log(`${task.name}: ${before.passed ? "passes" : "fails"} before, ${after.passed ? "passes" : "fails"} after`);
  if (!after.passed) console.log(after.output.slice(-2000));
  if (!sound) process.exitCode = 1;
}

function select(name: string): Task[] {
  const set = tasks.filter((task) => task.set === name);
  return set.length > 0 ? set : [findTask(name)];
}

async function playHosted(name: string, model: string): Promise<string> {
  // The tokenizer is slow to load, and a player's commands do not need it.
  const [{ play }, { hostedModel }] = await Promise.all([import("./run.ts"), import("./hosted.ts")]);
  return JSON.stringify(await play(parseRunName(name), hostedModel(model)), null, 2);
}

async function main([command, ...args]: string[]): Promise<void> {
  const [name, ...rest] = args;
  if (command === "tasks") {
    for (const task of tasks) console.log(`${task.set}  ${task.name}  (${task.package} ${task.from})`);
  } else if (command === "verify") {
    for (const task of name ? args.flatMap(select) : tasks) await verify(task);
  } else if (command === "start" && name) console.log(await start(name));
  else if (command === "reply" && name) console.log(await reply(name, await Bun.stdin.text()));
  else if (command === "show" && name) console.log(await show(name, Number(rest[0] ?? 1)));
  else if (command === "hosted" && name && rest[0]) console.log(await playHosted(name, rest[0]));
  else if (command === "report" && name) console.log(await report(name, rest.length > 0 ? rest : [name]));
  else throw new Error(USAGE);
}

try {
  await main(process.argv.slice(2));
} catch (error) {
  console.error(describeError(error));
  process.exitCode = 1;
}
