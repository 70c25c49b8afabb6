// The model chooses a child's directory and its output file. Neither may take it past the limits on its own tools.

import { existsSync } from "node:fs";
import {
  canonicalPath,
  type ExtensionToolContext,
  isInside,
  resolvePath,
  textOf,
  UserError,
} from "atomic-agent/plugin";
import type { Assignment } from "./requests.ts";

export async function enforceLimits(assignments: readonly Assignment[], ctx: ExtensionToolContext): Promise<void> {
  const outputs = assignments.flatMap(({ session, turn, namesOutput }) => {
    const cwd = resolvePath(session.cwd ?? ".", ctx.cwd);
    // Guards and sandboxes confine a session to its own directory, whichever that is.
    if (!isInside(canonicalPath(ctx.cwd), canonicalPath(cwd))) {
      throw new UserError(`A child's cwd must be inside ${ctx.cwd}. Name other paths in its task.`);
    }
    return namesOutput && turn.output ? resolvePath(turn.output, cwd) : [];
  });
  const taken = outputs.find((path) => existsSync(path));
  if (taken) throw new UserError(`${taken} exists, and a report would overwrite it. Name a new file as the output.`);

  // Made by the `write` tool, so that the file passes the same guards as any other.
  for (const path of outputs) {
    const { isError, content } = await ctx.executeTool("write", {
      path,
      content: "A subagent's report is to go here.\n",
    });
    if (isError) throw new UserError(`The output cannot go to ${path}. ${textOf(content)}`);
  }
}
