import { parseArgs } from "node:util";
import { messageOf, sanitize, UserError } from "atomic-agent/plugin";

export const USAGE = `Usage:
  atomic mcp add <name> [options] -- <command> [args...]
  atomic mcp add <name> [options] --url <url>
  atomic mcp remove <name> [-l]
  atomic mcp list [--json]         Connect to each server; exit 1 if any fails
  atomic mcp login <name>
  atomic mcp logout <name>

Options:
  -l, --local                      Change the project's .atomic/mcp.json, not your own
  -a, --approve                    Trust this project's servers for this run
      --no-approve                 Ignore this project's servers, even if it is trusted
  -e, --env <NAME=value>           An environment variable for the command; may be repeated
      --cwd <directory>            The command's working directory
  -H, --header <Name=value>        An HTTP header for the URL; may be repeated
      --bearer-token-env-var <NAME>
      --oauth-client-id <id>, --oauth-client-secret <secret>, --oauth-callback-port <port>
      --exposure <mode>            direct, deferred, codemode or hidden
      --description <text>         Tells the model what the server is for
`;

const text = { type: "string" } as const;

const OPTIONS = {
  help: { type: "boolean", short: "h" },
  local: { type: "boolean", short: "l" },
  approve: { type: "boolean", short: "a" },
  json: { type: "boolean" },
  env: { ...text, short: "e", multiple: true },
  header: { ...text, short: "H", multiple: true },
  url: text,
  cwd: text,
  exposure: text,
  description: text,
  "bearer-token-env-var": text,
  "oauth-client-id": text,
  "oauth-client-secret": text,
  "oauth-callback-port": text,
} as const;

export interface CommandLine {
  name: string | undefined;
  /** The words after the name, which are a server's command. */
  rest: string[];
  options: ReturnType<typeof parseArgs<{ options: typeof OPTIONS }>>["values"];
}

export function parseCommandLine(args: string[]): CommandLine & { verb: string | undefined } {
  try {
    const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true, allowNegative: true });
    const [verb, name, ...rest] = positionals;
    return { verb, name, rest, options: values };
  } catch (error) {
    const [problem] = messageOf(error).split(/\.\s/);
    throw new UserError(`${problem}. Put -- before a server's command, and see atomic mcp --help.`);
  }
}

export function requireName({ name }: CommandLine): string {
  if (name === undefined) throw new UserError("Name the server. See atomic mcp --help.");
  return name;
}

export function print(line: string, stream: NodeJS.WriteStream = process.stdout): void {
  stream.write(`${sanitize(line)}\n`);
}
