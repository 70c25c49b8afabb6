import { textBlock, textOf } from "../../../providers/messages.ts";
import type { BashExecutionMessage } from "../../../runtime/session/messages.ts";
import type { BlockContext } from "../block.ts";
import { ToolCard } from "./tool-card.ts";

type ShellOutcome = Pick<BashExecutionMessage, "output" | "exitCode" | "cancelled" | "truncated" | "fullOutputPath">;

/** How much of a running command's output is kept for its card. */
const LIVE_CHARACTERS = 50_000;

/** A command that the user ran with `!`, which is drawn as a call to a tool of that name. */
export class ShellCard extends ToolCard {
  constructor(context: BlockContext, command: string, excluded: boolean) {
    super(context, { id: "", name: excluded ? "!!" : "!", args: { command }, phase: "running" });
  }

  readonly append = (delta: string): void => {
    const output = textOf(this.call.result?.content ?? "") + delta;
    this.update({ result: { content: [textBlock(output.slice(-LIVE_CHARACTERS))] } });
  };

  finish({ output, exitCode, cancelled, truncated, fullOutputPath }: ShellOutcome): void {
    const text = [
      output.trimEnd(),
      truncated && `[Only the end is shown${fullOutputPath ? `; all of it is in ${fullOutputPath}` : ""}]`,
      cancelled && "Cancelled",
    ].filter(Boolean);
    const result = { content: [textBlock(text.join("\n"))], details: cancelled ? {} : { exitCode } };
    this.update({ phase: "done", isError: cancelled || Boolean(exitCode), result });
  }
}
