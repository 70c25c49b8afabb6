import { UserError } from "../../platform/errors.ts";
import { textOf } from "../../providers/messages.ts";
import type { NavigateOptions } from "../../runtime/extensions/api/context.ts";
import type { App } from "../app/app.ts";
import { formatAge } from "../dialogs/age.ts";
import { choose, pick } from "../dialogs/choice.tsx";
import { showDialog } from "../dialogs/open-dialog.ts";
import { askText } from "../dialogs/text-prompt.tsx";
import { TreeDialog } from "../dialogs/tree/tree-dialog.tsx";
import { whileWaiting } from "../dialogs/wait-dialog.tsx";
import { draftOf } from "../editor/attachments.ts";
import { excerpt } from "../widgets/excerpt.ts";
import { replaceSession } from "./sessions.ts";

export async function browseTree(app: App): Promise<unknown> {
  const { sessionManager } = app.session;
  if (sessionManager.totals.totalMessages === 0) throw new UserError("This session has no messages yet.");
  let selectedId: string | undefined;
  for (;;) {
    selectedId = await showDialog(app.ui, TreeDialog, { session: sessionManager, selectedId });
    if (selectedId === undefined) return undefined;
    const options = await askAboutSummary(app, selectedId);
    if (options) return moveTo(app, selectedId, options);
  }
}

/** Undefined goes back to the tree. */
async function askAboutSummary({ session, ui }: App, targetId: string): Promise<NavigateOptions | undefined> {
  const kept = new Set(session.sessionManager.getBranch(targetId));
  const leavesMessages = session.sessionManager
    .getBranch()
    .some((entry) => entry.type === "message" && !kept.has(entry));
  if (!leavesMessages || ui.settings().branchSummary.skipPrompt) return {};
  const answer = await choose(ui, {
    title: "Take a summary along?",
    text: "The branch that you leave stays in the tree, but the model will not see it.",
    choices: [
      { label: "No summary", value: "none" },
      { label: "Summarize the branch", value: "summary" },
      { label: "Summarize it with a focus…", value: "focus" },
    ],
  });
  if (answer !== "focus") return answer === undefined ? undefined : { summarize: answer === "summary" };
  const customInstructions = await askText(ui, { title: "What should the summary keep?" });
  return customInstructions === undefined ? undefined : { summarize: true, customInstructions };
}

function moveTo(app: App, targetId: string, options: NavigateOptions): Promise<unknown> {
  if (!options.summarize) return app.navigate(targetId, options);
  return whileWaiting(app.ui, "Summarizing the branch", (closed) => {
    const stop = (): void => app.attempt(() => app.session.abort());
    closed.addEventListener("abort", stop);
    return app.navigate(targetId, options).finally(() => closed.removeEventListener("abort", stop));
  });
}

export async function fork(app: App): Promise<void> {
  const entries = app.session.sessionManager.getBranch().filter((entry) => entry.type === "message");
  const prompts = entries.flatMap((entry) => (entry.message.role === "user" ? { entry, message: entry.message } : []));
  if (prompts.length === 0) throw new UserError("There is no prompt to fork from yet.");
  const items = prompts.toReversed().map((prompt) => ({
    value: prompt,
    label: excerpt(textOf(prompt.message.content)) || "(an image)",
    keywords: "",
    aside: formatAge(new Date(prompt.entry.timestamp)),
  }));
  const chosen = await pick(app.ui, { title: "Fork from a prompt", items });
  if (!chosen) return;
  const forked = await replaceSession(app, () => app.runtime.fork(chosen.entry.id), "Forked into a new session");
  if (forked) app.editor.restore(draftOf(chosen.message));
}
