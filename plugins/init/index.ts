// /init: has the agent write the project's AGENTS.md.

import { type ExtensionAPI, UserError } from "atomic-agent/plugin";

const PROMPT = `Write an AGENTS.md at the root of this project, for coding agents that have not seen it before.
First read the README, the build and CI files, a few typical source files, and any instructions meant for other agents.
Include only what an agent could not guess quickly: the commands that build, lint and run one test; how the main parts fit together; and the conventions and traps particular to this code.
State only what you found in the project. Aim for under 60 lines.
If AGENTS.md exists, keep what is still true and edit the rest.`;

export default function init(pi: ExtensionAPI): void {
  pi.registerCommand("init", {
    description: "Have the agent write an AGENTS.md for this project",
    handler(instructions, ctx) {
      if (!ctx.isIdle()) throw new UserError("The agent is still working. Wait for it, or interrupt it first.");
      return pi.sendUserMessage(`${PROMPT}\n\n${instructions}`.trim());
    },
  });
}
