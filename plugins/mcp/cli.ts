// `atomic mcp`: manages servers without a session.

import { APP_NAME } from "atomic-agent/internal";
import { type SubcommandContext, UserError } from "atomic-agent/plugin";
import { parseCommandLine, USAGE } from "./commands/command-line.ts";
import { add, remove } from "./commands/edit.ts";
import { list, login, logout } from "./commands/servers.ts";

const COMMANDS = new Map(Object.entries({ add, remove, list, login, logout }));

export async function run(args: string[], ctx: SubcommandContext): Promise<number> {
  const { verb, ...line } = parseCommandLine(args);
  if (verb === undefined || line.options.help) {
    process.stdout.write(USAGE);
    return 0;
  }
  const command = COMMANDS.get(verb);
  if (!command) throw new UserError(`There is no "${APP_NAME} mcp ${verb}". Use ${[...COMMANDS.keys()].join(", ")}.`);
  return command(line, await ctx.configDirs(line.options.approve));
}
