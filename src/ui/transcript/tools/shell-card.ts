// A command that the user ran with `!` is drawn as a call to a tool of that name.

import { textBlock } from "../../../providers/messages.ts";
import type { BashExecutionMessage } from "../../../runtime/session/messages.ts";
import type { BlockContext } from "../block.ts";
import { ToolCard } from "./tool-card.ts";

type ShellOutcome = Pick<BashExecutionMessage, "output" | "exitCode" | "cancelled" | "truncated" | "fullOutputPath">;

export interface LiveShell {
  append(delta: string): void;
  finish(outcome: ShellOutcome): void;
}

/** How much of a running command's output is kept for its card. */
const LIVE_CHARACTERS = 50_000;

export function shellCard(
  context: BlockContext,
  command: string,
  excluded: boolean,
): { card: ToolCard; shell: LiveShell } {
  const card = new ToolCard(context, { id: "", name: excluded ? "!!" : "!", args: { command }, phase: "running" });
  let output = "";
  const shell: LiveShell = {
    append(delta) {
      output = (output + delta).slice(-LIVE_CHARACTERS);
      card.update({ result: { content: [textBlock(output)] } });
    },
    finish({ output: whole, exitCode, cancelled, truncated, fullOutputPath }) {
      const text = [
        whole.trimEnd(),
        truncated && `[Only the end is shown${fullOutputPath ? `; all of it is in ${fullOutputPath}` : ""}]`,
        cancelled && "Cancelled",
      ].filter(Boolean);
      output = "";
      card.update({
        phase: "done",
        isError: cancelled || Boolean(exitCode),
        result: { content: [textBlock(text.join("\n"))], details: cancelled ? {} : { exitCode } },
      });
    },
  };
  return { card, shell };
}
