import { abbreviateHome } from "atomic-agent/internal";
import { type ConfigDirs, messageOf, sanitizeLine, UserError } from "atomic-agent/plugin";
import { planClaude } from "./claude.ts";
import { planCodex } from "./codex.ts";

const AGENTS = new Map([
  ["claude", { title: "Claude Code", plan: planClaude }],
  ["codex", { title: "Codex", plan: planCodex }],
]);
const USAGE = "Usage: atomic import claude|codex [--yes]";
const HELP = `${USAGE}
Lists the instructions, skills, MCP servers, hooks and rules that can be imported, then asks. The originals do not change.

  -y, --yes   Import without asking
`;

export async function runImport(args: string[], dirs: ConfigDirs): Promise<void> {
  const say = (line: string): void => void process.stdout.write(`${sanitizeLine(line)}\n`);
  if (args.includes("--help") || args.includes("-h")) return void process.stdout.write(HELP);
  const words = args.filter((arg) => arg !== "--yes" && arg !== "-y");
  const agent = words.length === 1 ? AGENTS.get(words[0] ?? "") : undefined;
  if (!agent) throw new UserError(USAGE);

  const { steps, leftOut } = agent.plan(dirs);
  for (const [target, group] of Map.groupBy(steps, (step) => step.target)) {
    say(`Into ${abbreviateHome(target)}:`);
    for (const { kind, detail } of group) say(`+ ${kind}: ${detail}`);
  }
  for (const reason of leftOut) say(`Left out: ${reason}`);
  if (steps.length === 0) say(`There is nothing more to import from ${agent.title}.`);
  else if (words.length === args.length && !/^\s*y(es)?\s*$/i.test(prompt("Import these? [y/N]") ?? ""))
    say("Nothing has changed. --yes imports without asking.");
  else {
    for (const step of steps) await step.apply();
    say(`Imported. ${agent.title}'s own files are unchanged.`);
  }
}

/** A line for each agent whose set-up is here and has not been imported. */
export function describeUnloaded(dirs: ConfigDirs): string[] {
  return [...AGENTS].flatMap(([name, { title, plan }]) => {
    try {
      const kinds = [...new Set(plan(dirs).steps.map(({ kind }) => kind))].join(", ");
      return kinds
        ? `Found in ${title}'s set-up, and not loaded: ${kinds}. To bring it over, run: atomic import ${name}`
        : [];
    } catch (error) {
      return `${title}'s set-up is not loaded. ${messageOf(error)}`;
    }
  });
}
