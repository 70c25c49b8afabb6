import { APP_NAME } from "atomic-agent/internal";
import { type SubcommandContext, UserError } from "atomic-agent/plugin";
import { bashScript } from "./bash.ts";
import { fishScript } from "./fish.ts";
import { completionSpecOf } from "./spec.ts";
import { zshScript } from "./zsh.ts";

const SCRIPTS = new Map([
  ["bash", bashScript],
  ["zsh", zshScript],
  ["fish", fishScript],
]);

const USAGE = `Usage: ${APP_NAME} completions <bash|zsh|fish>
Prints a completion script. To enable it, add one line to your shell's configuration:

  ~/.bashrc                    eval "$(${APP_NAME} completions bash)"
  ~/.zshrc, after compinit     eval "$(${APP_NAME} completions zsh)"
  ~/.config/fish/config.fish   ${APP_NAME} completions fish | source`;

export async function printCompletions(args: string[], ctx: SubcommandContext): Promise<number> {
  if (args.includes("--help") || args.includes("-h")) {
    await Bun.stdout.write(`${USAGE}\n`);
    return 0;
  }
  const script = SCRIPTS.get(args.join(" ").toLowerCase());
  if (!script) throw new UserError(USAGE);
  await Bun.stdout.write(script(completionSpecOf(await ctx.commandLine())));
  return 0;
}
