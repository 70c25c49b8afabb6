// Questions for the user: in a dialog of its own in the terminal, and as a plain choice elsewhere.

import { revealControls } from "atomic-agent/internal";
import type { ExtensionContext } from "atomic-agent/plugin";
import type { Choice, Subject } from "./dialog.tsx";
import { MODE_NAMES, MODES, type Mode } from "./settings.ts";
import type { Permissions } from "./state.ts";

/** Undefined if the user dismisses it. What they approve must be what runs, in whichever program shows the question. */
async function askUser<Answer>(
  ctx: ExtensionContext,
  subject: Subject,
  choices: Choice<Answer>[],
  signal?: AbortSignal,
): Promise<Answer | undefined> {
  const [title, body] = [revealControls(subject.title), revealControls(subject.body)];
  if (ctx.mode === "tui") {
    const { questionDialog } = await import("./dialog.tsx");
    return ctx.ui.custom(questionDialog({ ...subject, title, body }, choices), { question: true, signal });
  }
  const labels = choices.map(({ label, detail }) => (detail ? `${label}: ${detail}` : label));
  const chosen = await ctx.ui.select([title, body, subject.note].filter(Boolean).join("\n\n"), labels, { signal });
  return choices[labels.indexOf(chosen ?? "")]?.value;
}

type Approval = "once" | "session" | "always" | "no";

/** `rules` would allow the same again. */
export async function askApproval(
  ctx: ExtensionContext,
  subject: Subject,
  rules: readonly string[],
  signal?: AbortSignal,
): Promise<Approval> {
  const lasting: Choice<Approval>[] = [
    { value: "session", label: "For this session", detail: revealControls(rules.join(", ")) },
    { value: "always", label: "Always", detail: "The same, saved for this project" },
  ];
  const choices: Choice<Approval>[] = [
    { value: "once", label: "Yes", shortcut: "y" },
    ...(rules.length > 0 ? lasting : []),
    { value: "no", label: "No", shortcut: "n" },
  ];
  return (await askUser(ctx, subject, choices, signal)) ?? "no";
}

/** With nobody to ask, it only reports. */
export async function pickMode({ mode, settings }: Permissions, ctx: ExtensionContext): Promise<Mode | undefined> {
  const lists = (["deny", "ask", "allow"] as const).filter((list) => settings[list].length > 0);
  const body = lists.map((list) => `${list}: ${settings[list].join(", ")}`).join("\n") || "There are no rules.";
  if (!ctx.hasUI) return void ctx.ui.notify(`Permissions: ${mode}. ${MODES[mode]}.\n${body}`);
  const choices = MODE_NAMES.map((value) => ({ value, label: value, detail: MODES[value], current: value === mode }));
  return askUser(ctx, { title: "Permissions", body }, choices);
}

/** An answer to a plain question has no steps, and is not put up for approval. */
const LOOKS_LIKE_A_PLAN = /^\s*(#+|\d+[.)]|[-*]) |\bplan\b/im;

/** What the model is to be told, and the mode to go on in. Undefined if the user wants to go on talking. */
export async function reviewPlan(
  plan: string,
  workMode: Mode,
  ctx: ExtensionContext,
): Promise<{ mode: Mode; reply: string } | undefined> {
  if (!LOOKS_LIKE_A_PLAN.test(plan)) return undefined;
  const choices = [
    { value: "approve", label: "Approve", detail: `start the work, in ${workMode} mode` },
    ...(workMode === "ask" ? [] : [{ value: "ask", label: "Approve, and ask", detail: "before each change" }]),
    { value: "edit", label: "Edit" },
    { value: "back", label: "Send back", detail: "say what to change" },
  ];
  for (let body = plan; ; ) {
    const answer = await askUser(ctx, { title: "Start on this plan?", body, isMarkdown: true }, choices, ctx.signal);
    if (answer === undefined) return undefined;
    if (answer === "edit") {
      body = (await ctx.ui.editor("Edit the plan", body))?.trim() || body;
      continue;
    }
    const edits = body === plan ? "" : `\n\nThe user edited the plan. It is now:\n\n${body}`;
    if (answer !== "back") {
      return { mode: answer === "ask" ? "ask" : workMode, reply: `The user approved the plan. Carry it out.${edits}` };
    }
    const remarks = await ctx.ui.input("What should change?", undefined, { signal: ctx.signal });
    return remarks ? { mode: "plan", reply: `The user sent the plan back: ${remarks}${edits}` } : undefined;
  }
}
