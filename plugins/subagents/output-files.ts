// The model may name a file for a child's report. That must be no way round the limits on its own `write` tool.

import { cpSync, existsSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { tryOr } from "atomic-agent/internal";
import { type ExtensionToolContext, getAgentDir, readTextFile, textOf, UserError } from "atomic-agent/plugin";

const PLACEHOLDER = "A subagent's report is to go here.\n";

/** Makes the files with the `write` tool, so that they pass the same guards as any other. It makes all or none. */
export async function reserveOutputs(paths: readonly string[], ctx: ExtensionToolContext): Promise<void> {
  const taken = paths.find((path) => existsSync(path));
  if (taken) throw new UserError(`${taken} exists, and a report would overwrite it. Name a new file as the output.`);
  for (const path of paths) {
    const { isError, content } = await ctx.executeTool("write", { path, content: PLACEHOLDER });
    if (!isError) continue;
    paths.forEach(releaseOutput);
    throw new UserError(`The output cannot go to ${path}. ${textOf(content)}`);
  }
}

/** An agent's own `output`, or a resumed child's, may exist. This copies it, and gives a note of where to. */
export function backUpOutput(path: string | undefined): string[] {
  if (!path || !existsSync(path) || readTextFile(path) === PLACEHOLDER) return [];
  const copy = join(getAgentDir(), "subagents", "replaced", `${crypto.randomUUID().slice(0, 8)}-${basename(path)}`);
  cpSync(path, copy, { dereference: true });
  return [`What ${path} held before is saved in ${copy}`];
}

/** Removes a file that no report has reached, so that it does not pass for one, and its name can be used again. */
export function releaseOutput(path: string): void {
  tryOr(() => readTextFile(path) === PLACEHOLDER && rmSync(path));
}
