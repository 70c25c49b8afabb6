// How the mode is chosen, shown, remembered and told to the model.

import { objectOf } from "atomic-agent/internal";
import { type ExtensionAPI, type ExtensionContext, messageOf, textOf, UserError } from "atomic-agent/plugin";
import { isMode, loadSettings, MODE_NAMES, MODES, type Mode, tightened } from "./settings.ts";
import type { Permissions } from "./state.ts";

const MESSAGE_TYPE = "permissions";
const OWN_LOCALHOST = "Each has its own localhost, so start a server and its client in one command. ";

/** These are messages, and no part of the system prompt, so that a change of mode keeps the provider's cache. */
const NOTES: Record<Mode, string> = {
  full: "Permissions: you may change files and run commands.",
  ask: "Permissions: you may change files and run commands. The user is shown each for approval, so do not ask first.",
  sandbox:
    "Permissions: commands run in a sandbox. They write only in the project and $TMPDIR, and reach only allowed hosts. " +
    (process.platform === "linux" ? OWN_LOCALHOST : "") +
    "If the sandbox stops one that is needed, give it the first line `# unsandboxed`, and the user is asked.",
  plan: "Plan mode: read and search, and change nothing. End with a plan in numbered steps, for the user to approve.",
};

type Choice = Pick<Permissions, "mode" | "workMode">;
type Note = { customType: string; content: string; display: boolean; details: Choice };

/** What the user chose, on its way from one session to the next, as after /new. */
let handedOver: Choice | undefined;

export function offerModes(pi: ExtensionAPI, state: Permissions, callers: readonly Permissions[]): void {
  let isChosen = false;
  try {
    state.settings = loadSettings(pi);
  } catch (error) {
    state.settingsFault = `${messageOf(error)} No tool runs until the permissions can be read.`;
  }

  /** Throws, and changes nothing, if the sandbox cannot start. */
  async function switchTo(mode: Mode, ctx: ExtensionContext): Promise<void> {
    const before = state.mode;
    // At once, so that no command runs unconfined while the sandbox starts.
    state.mode = mode;
    try {
      if (mode === "sandbox") state.sandbox ??= await new (await import("./sandbox.ts")).Sandbox().start();
    } catch (error) {
      state.mode = before;
      throw error;
    }
    Object.assign(state, { workMode: mode === "plan" ? state.workMode : mode, sandboxFault: undefined });
    ctx.ui.setStatus(MESSAGE_TYPE, mode === "full" ? undefined : ctx.ui.theme.fg("warning", `${mode} mode`));
  }

  async function choose(mode: Mode, ctx: ExtensionContext): Promise<void> {
    const isNew = mode !== state.mode;
    await switchTo(mode, ctx);
    isChosen = true;
    if (isNew) pi.sendMessage(noteOf(state));
    ctx.ui.notify(`Permissions: ${mode}. ${MODES[mode]}.`);
  }

  pi.registerFlag("permissions", {
    type: "string",
    description: `The permission mode: ${MODE_NAMES.join(", ")}`,
    check: parseMode,
  });

  function firstChoice(ctx: ExtensionContext): Choice {
    const flag = pi.getFlag("permissions");
    const stored = lastChoiceIn(ctx.sessionManager.getBranch());
    const mode = handedOver?.mode ?? (isMode(flag) ? flag : tightened(state.settings.mode, stored?.mode)) ?? "full";
    const workMode = handedOver?.workMode ?? tightened(state.settings.workMode, stored?.workMode) ?? "full";
    [isChosen, handedOver] = [handedOver !== undefined, undefined];
    return { mode, workMode };
  }

  /** What a caller's settings say too is left to that caller, who has the user and may have chosen otherwise. */
  function leaveToCallers(): Choice {
    const { mode = "full", workMode = "full", ask } = state.settings;
    const theirs = callers.flatMap(({ root, settings }) => (root?.cwd === pi.cwd ? settings.ask : []));
    state.settings = { ...state.settings, ask: ask.filter((rule) => !theirs.includes(rule)) };
    return { mode: callers.some(({ settings }) => settings.mode === mode) ? "full" : mode, workMode };
  }

  pi.on("session_start", async (_, ctx) => {
    const { mode, workMode } = callers.length > 0 ? leaveToCallers() : firstChoice(ctx);
    Object.assign(state, { root: ctx, mode, workMode });
    if (mode !== "full")
      await switchTo(mode, ctx).catch((error) => {
        state.sandboxFault = messageOf(error);
      });
    if (state.fault && ctx.hasUI) ctx.ui.notify(state.fault, "error");
  });
  pi.on("session_shutdown", async ({ reason }) => {
    if (isChosen && reason !== "quit" && callers.length === 0)
      handedOver = { mode: state.mode, workMode: state.workMode };
    await state.sandbox?.close();
  });

  pi.registerCommand("permissions", {
    description: "Choose what the agent may do without asking",
    getArgumentCompletions: (prefix) =>
      MODE_NAMES.filter((name) => name.startsWith(prefix)).map((value) => ({ value, label: value })),
    async handler(args, ctx) {
      const mode = args.trim() ? parseMode(args.trim()) : await (await import("./questions.ts")).pickMode(state, ctx);
      if (mode) await choose(mode, ctx);
    },
  });
  pi.registerCommand("plan", {
    description: "Turn plan mode on or off, or plan a task: [task]",
    async handler(task, ctx) {
      await choose(state.mode === "plan" && !task.trim() ? state.workMode : "plan", ctx);
      if (task.trim()) pi.sendUserMessage(task, { deliverAs: "followUp" });
    },
  });

  pi.on("agent_before_settle", async ({ outcome, entries, context }, ctx) => {
    if (state.mode !== "plan" || outcome !== "completed" || !ctx.hasUI) return undefined;
    const last = context.contextMessages.at(-1);
    const { reviewPlan } = await import("./questions.ts");
    const review = last?.role === "assistant" && (await reviewPlan(textOf(last.content), state.workMode, ctx));
    if (!review) return undefined;
    await switchTo(review.mode, ctx);
    isChosen = true;
    const content = `${review.reply}\n\n${NOTES[review.mode]}`;
    return { entries: [...entries, { ...noteOf(state), type: "custom_message" as const, content }], continue: true };
  });
}

/** The note for this mode, unless it is the last that the model has. Of another's mode, only the sandbox is told. */
export function tellModel(
  pi: ExtensionAPI,
  own: Permissions,
  callers: readonly Permissions[],
  ctx: ExtensionContext,
): { message: Note } | undefined {
  const state = [own, ...callers].find(({ mode }) => mode !== "full") ?? own;
  const isOwn = state === own && !pi.child;
  const told = lastChoiceIn(ctx.sessionManager.buildSessionContext().messages)?.mode ?? "full";
  return state.mode !== told && (isOwn || state.mode === "sandbox") ? { message: noteOf(state) } : undefined;
}

function noteOf({ mode, workMode }: Choice): Note {
  return { customType: MESSAGE_TYPE, content: NOTES[mode], display: false, details: { mode, workMode } };
}

/** `items` are messages, or a session's entries. */
function lastChoiceIn(items: readonly object[]): Choice | undefined {
  const note = items.findLast((item) => objectOf(item).customType === MESSAGE_TYPE);
  const { mode, workMode } = objectOf(objectOf(note).details);
  return isMode(mode) && isMode(workMode) ? { mode, workMode } : undefined;
}

function parseMode(text: string): Mode {
  if (isMode(text)) return text;
  throw new UserError(`"${text}" is not a permission mode. Use one of ${MODE_NAMES.join(", ")}.`);
}
