import { UserError } from "../../platform/errors.ts";
import { APP_NAME } from "../../platform/product.ts";
import type { Subcommand } from "../../runtime/extensions/api/contributions.ts";
import { bashScript } from "../completions/bash.ts";
import { fishScript } from "../completions/fish.ts";
import { completionSpecOf } from "../completions/spec.ts";
import { zshScript } from "../completions/zsh.ts";
import { OPTIONS } from "../options.ts";

const SCRIPTS = new Map([
  ["bash", bashScript],
  ["zsh", zshScript],
  ["fish", fishScript],
]);

const USAGE = `Usage: ${APP_NAME} completions <bash|zsh|fish>
Prints a completion script. To load it in every shell, add its line to the file:

  ~/.bashrc                    eval "$(${APP_NAME} completions bash)"
  ~/.zshrc, after compinit     eval "$(${APP_NAME} completions zsh)"
  ~/.config/fish/config.fish   ${APP_NAME} completions fish | source`;

/** The table of subcommands is handed in, since it is what loads this module. */
export async function printCompletions(args: string[], subcommands: Map<string, Subcommand>): Promise<number> {
  if (args.includes("--help") || args.includes("-h")) {
    await Bun.stdout.write(`${USAGE}\n`);
    return 0;
  }
  const script = SCRIPTS.get(args.join(" ").toLowerCase());
  if (!script) throw new UserError(USAGE);
  await Bun.stdout.write(script(completionSpecOf(OPTIONS, subcommands)));
  return 0;
}
