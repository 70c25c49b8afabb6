import { type ExtensionCommandContext, UserError } from "atomic-agent/plugin";
import { isPrompt, promptText } from "./timeline.ts";

const LABEL_LENGTH = 200;

/** `/rewind`. The move sets off the offer to restore the files, as one in /tree does. */
export async function rewindToPrompt(ctx: ExtensionCommandContext): Promise<void> {
  if (!ctx.hasUI) throw new UserError("/rewind asks which prompt to go back to. Without a terminal, use /undo.");
  const prompts = ctx.sessionManager.getBranch().filter(isPrompt);
  if (prompts.length === 0) throw new UserError("There is no prompt to go back to.");
  const labels = prompts.map(
    (prompt, index) => `${index + 1}. ${promptText(prompt).slice(0, LABEL_LENGTH).replace(/\s+/g, " ")}`,
  );
  const chosen = prompts[labels.indexOf((await ctx.ui.select("Go back to before", labels.toReversed())) ?? "")];
  if (chosen) await ctx.navigateTree(chosen.id);
}
