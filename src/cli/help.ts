import { sanitizeLine } from "../render/sanitize.ts";
import type { OptionSpec } from "../runtime/extensions/api/contributions.ts";
import { OPTION_GROUPS, type Options } from "./options.ts";
import { loadForListing } from "./startup/session-options.ts";
import { stdout, takeStdout } from "./stdout.ts";
import { allSubcommands } from "./subcommands.ts";

type Row = [term: string, meaning: string];

const TERM_WIDTH = 36;
const USAGE = `atomic: a coding agent for the terminal

Usage: atomic [options] [--] [@files...] [messages...]
       atomic <command> [--help]`;

const EXAMPLES: Row[] = [
  ["atomic", "Open the terminal interface in this folder"],
  ['atomic -p "fix the failing test"', "Run one prompt and print the answer"],
  ['git diff | atomic -p "review this"', "Add piped input to the prompt"],
  ['atomic @shot.png "why is it blank?"', "Attach a file or an image"],
  ["atomic -c", "Continue the latest session"],
  ["atomic --model sonnet:high", "Choose a model and a thinking level"],
  ["atomic -t read,search,find -p ...", "Allow only read-only tools"],
];

const ENVIRONMENT: Row[] = [
  ["ANTHROPIC_API_KEY, OPENAI_API_KEY...", "A provider's API key. You can also use /login"],
  ["ATOMIC_CODING_AGENT_DIR", "The folder for settings and sessions (default: ~/.atomic/agent)"],
  ["ATOMIC_OFFLINE=1", "The same as --offline"],
];

const EXIT_CODES: Row[] = [
  ["0", "Success"],
  ["1", "The run failed, was cut off, or could not start"],
  ["3", "A --max-turns, --max-cost or --max-time limit was reached"],
  ["129, 130, 143", "Ended by SIGHUP, SIGINT or SIGTERM"],
];

export async function printHelp(options: Options, argv: readonly string[]): Promise<void> {
  takeStdout();
  const commands = [...(await allSubcommands(argv))];
  // Help must work when the configuration does not.
  const { flags = [] } = (await loadForListing(options).catch(() => undefined))?.host.registry ?? {};
  const groups = Object.entries(OPTION_GROUPS).map(([title, specs]) => [title, Object.entries(specs).map(optionRow)]);
  const sections: Record<string, Row[]> = {
    Examples: EXAMPLES,
    Commands: commands.map(([name, { usage = "", summary }]) => [`${name} ${usage}`, summary]),
    ...Object.fromEntries(groups),
    "From extensions": flags.map(({ name, type, description: summary = "" }) =>
      optionRow([name, { summary, value: type === "string" ? "value" : undefined }]),
    ),
    Environment: ENVIRONMENT,
    "Exit codes": EXIT_CODES,
  };
  stdout.print(USAGE);
  for (const [title, rows] of Object.entries(sections)) {
    const lines = rows.map(([term, meaning]) => sanitizeLine(`  ${term.padEnd(TERM_WIDTH)}  ${meaning}`));
    if (lines.length > 0) stdout.print(`\n${title}:\n${lines.join("\n")}`);
  }
}

function optionRow([name, { short, value, optional, summary }]: [string, OptionSpec]): Row {
  const spellings = short ? `-${short}, --${name}` : `    --${name}`;
  if (value === undefined) return [spellings, summary];
  return [optional ? `${spellings} [${value}]` : `${spellings} <${value}>`, summary];
}
