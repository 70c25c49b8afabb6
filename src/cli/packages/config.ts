import { UserError } from "../../platform/errors.ts";
import { ResourceToggles } from "../../runtime/resources/resource-toggles.ts";
import { ExitHandler } from "../../ui/app/exit-handler.ts";
import { TerminalUI } from "../../ui/app/terminal-ui.ts";
import { editResources } from "../../ui/dialogs/resources-dialog.tsx";
import { isTerminal, STDIN, STDOUT } from "../process.ts";
import { helpOf, Invocation } from "./invocation.ts";

export const HELP = helpOf(`config [-l]
Turns individual extensions, skills, prompts, themes and workflows on or off.

  -l, --local        Start with this project's settings`);

export async function run(argv: string[]): Promise<number> {
  const invocation = new Invocation(argv, HELP, "none");
  const { settings, roots } = invocation;
  const first = invocation.scope();
  if (first === "project" && !roots.trusted) {
    throw new UserError("A project's settings apply only if it is trusted. Pass --approve, or use /trust.");
  }
  if (!isTerminal(STDIN) || !isTerminal(STDOUT)) {
    throw new UserError(
      'config needs a terminal. In a script, edit the filters in settings.json, or see "atomic list".',
    );
  }
  const other = first === "user" ? "project" : "user";
  const board = new ResourceToggles(settings, first, roots);
  const others = roots.trusted ? [new ResourceToggles(settings, other, roots)] : [];
  const ui = new TerminalUI(settings.values);
  const code = await new ExitHandler(ui).run(() => editResources(ui, [board, ...others]).then(() => 0));
  return code || invocation.reportProblems();
}
