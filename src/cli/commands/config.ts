import { isatty } from "node:tty";
import { UserError } from "../../platform/errors.ts";
import { ResourceToggles } from "../../runtime/resources/resource-toggles.ts";
import { type Invocation, runPackageCommand } from "../packages/invocation.ts";

const HELP = `config [-l]
Turns individual extensions, skills, prompts, themes and workflows on or off.

  -l, --local        Start with this project's settings`;

export function run(argv: string[]): Promise<number> {
  return runPackageCommand({ help: HELP, flags: ["local"], sources: "none", run: configure }, argv);
}

async function configure(invocation: Invocation): Promise<number> {
  const { settings, roots } = invocation;
  const first = invocation.scope();
  if (first === "project" && !roots.trusted) {
    throw new UserError("A project's settings apply only if it is trusted. Pass --approve, or use /trust.");
  }
  if (!isatty(0) || !isatty(1)) {
    throw new UserError(
      'config needs a terminal. In a script, edit the filters in settings.json, or see "atomic list".',
    );
  }
  const other = first === "user" ? "project" : "user";
  const board = new ResourceToggles(settings, first, roots);
  const others = roots.trusted ? [new ResourceToggles(settings, other, roots)] : [];
  const { runConfigScreen } = await import("../../ui/app/config-screen.ts");
  return (await runConfigScreen([board, ...others], settings.values, roots.agentDir)) || invocation.reportProblems();
}
