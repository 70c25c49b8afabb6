import { parseArgs } from "node:util";
import { type JsonObject, messageOf, UserError } from "atomic-agent/plugin";
import { checkName, parseEntry } from "../config/entry.ts";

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
      --description <text>         Tells the model what the server is for`;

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

type CommandLine = ReturnType<typeof parseArgs<{ options: typeof OPTIONS; allowPositionals: true }>>;

export function parseCommandLine(args: string[]): CommandLine {
  try {
    return parseArgs({ args, options: OPTIONS, allowPositionals: true, allowNegative: true });
  } catch (error) {
    const [problem] = messageOf(error).split(/\.\s/);
    throw new UserError(`${problem}. Put -- before a server's command, and see atomic mcp --help.`);
  }
}

/** The entry that `atomic mcp add` writes. */
export function entryOf(name: string, [command, ...args]: string[], options: CommandLine["values"]): JsonObject {
  const { url, cwd, exposure, description, "bearer-token-env-var": variable, "oauth-callback-port": port } = options;
  if (!url === !command) throw new UserError("Give either --url <url>, or -- and the server's command.");
  const misplaced = Object.keys(options).find((option) =>
    (url ? /^(env|cwd)$/ : /^(header|bearer|oauth)/).test(option),
  );
  if (misplaced) throw new UserError(`--${misplaced} does not go with ${url ? "--url" : "a command"}.`);
  const headers = { ...pairsOf(options.header), ...(variable && { Authorization: `Bearer \${${variable}}` }) };
  const client = { clientId: options["oauth-client-id"], clientSecret: options["oauth-client-secret"] };
  const target = url
    ? { url, headers: unlessEmpty(headers), oauth: unlessEmpty({ ...client, callbackPort: port && Number(port) }) }
    : { command, args, env: unlessEmpty(pairsOf(options.env)), cwd };
  const entry = { ...target, exposure, description };
  try {
    checkName(name);
    parseEntry(entry);
    return entry;
  } catch (error) {
    throw new UserError(`"${name}" was not added: ${messageOf(error)}.`);
  }
}

function pairsOf(items: readonly string[] = []): Record<string, string> {
  return Object.fromEntries(
    items.map((item) => {
      const [, name, value] = /^([\w.-]+)(?:=|:\s*)(.*)$/s.exec(item) ?? [];
      if (name === undefined || value === undefined) throw new UserError("Write --env and --header as NAME=value.");
      return [name, value];
    }),
  );
}

function unlessEmpty(object: JsonObject): JsonObject | undefined {
  return Object.values(object).some((value) => value !== undefined) ? object : undefined;
}
