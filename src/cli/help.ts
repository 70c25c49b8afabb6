import { APP_NAME } from "../platform/product.ts";
import { sanitizeLine } from "../render/sanitize.ts";
import type { OptionSpec } from "../runtime/extensions/api/contributions.ts";
import type { Arguments } from "./arguments.ts";
import { takeStdout } from "./modes/output.ts";
import { OPTION_GROUPS } from "./options.ts";
import { loadForListing } from "./startup/session-options.ts";
import { allSubcommands } from "./subcommands.ts";

type Row = [term: string, meaning: string];

const TERM_WIDTH = 36;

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

export async function printHelp(args: Arguments, argv: readonly string[]): Promise<number> {
  const output = takeStdout();
  const groups = Object.entries(OPTION_GROUPS).map(([title, specs]) =>
    section(title, Object.entries(specs).map(optionRow)),
  );
  const commands = [...(await allSubcommands(argv))].map(
    ([name, { usage = "", summary }]): Row => [sanitizeLine(`${name} ${usage}`), sanitizeLine(summary)],
  );
  const page = [
    `${APP_NAME}: a coding agent for the terminal\n\nUsage: ${APP_NAME} [options] [--] [@files...] [messages...]\n       ${APP_NAME} <command> [--help]\n`,
    section("Examples", EXAMPLES),
    section("Commands", commands),
    ...groups,
    section("From extensions", await extensionFlags(args)),
    section("Environment", ENVIRONMENT),
    section("Exit codes", EXIT_CODES),
  ];
  output.write(page.filter(Boolean).join("\n"));
  await output.flush();
  return 0;
}

/** Help must work when the configuration does not. */
async function extensionFlags({ options }: Arguments): Promise<Row[]> {
  try {
    const { flags } = (await loadForListing(options)).host.registry;
    return flags.map(({ name, type, description = "" }) => [
      sanitizeLine(`    --${name}${type === "string" ? " <value>" : ""}`),
      sanitizeLine(description),
    ]);
  } catch {
    return [];
  }
}

function optionRow([name, { short, value, optional, summary }]: [string, OptionSpec]): Row {
  const spellings = short ? `-${short}, --${name}` : `    --${name}`;
  if (value === undefined) return [spellings, summary];
  return [optional ? `${spellings} [${value}]` : `${spellings} <${value}>`, summary];
}

function section(title: string, rows: readonly Row[]): string {
  if (rows.length === 0) return "";
  return `${title}:\n${rows.map(([term, meaning]) => `  ${term.padEnd(TERM_WIDTH)}  ${meaning}\n`).join("")}`;
}
