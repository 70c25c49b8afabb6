// What each of the application's actions does, whether a key, the palette or an extension's editor asks for it.

import { ACTION_COMMANDS, runCommand } from "../../commands/builtin-commands.ts";
import { draftOf } from "../../editor/attachments.ts";
import { type AppActionId, BROWSE_ACTIONS } from "../../keys/actions.ts";
import type { BrowseAction } from "../../transcript/browse/transcript-view.ts";
import type { App } from "../app.ts";
import { pasteFromClipboard } from "./paste.ts";
import type { Submitter } from "./submitter.ts";

const DOUBLE_ESCAPE_MS = 500;
const QUIT_WINDOW_MS = 1_500;

/** The function that it gives returns false if an action is not the application's. */
export function actionRunner(app: App, submitter: Submitter): (id: string) => boolean {
  const { ui, transcript, editor } = app;
  const cycleModel = async (direction: "forward" | "backward"): Promise<unknown> =>
    (await app.session.cycleModel(direction)) ?? app.flash("There is no other model; use /login to add a provider");
  const own: Record<Exclude<AppActionId, keyof typeof ACTION_COMMANDS>, () => unknown> = {
    ...interrupts(app, submitter),
    "app.palette": async () => (await ui.input.hold(import("../../commands/palette.ts"))).openPalette(app, run),
    "app.exit": () => editor.isEmpty && app.quit(),
    "app.suspend": () => ui.terminal.suspend(),
    "app.model.cycleForward": () => cycleModel("forward"),
    "app.model.cycleBackward": () => cycleModel("backward"),
    "app.thinking.cycle": () => app.session.cycleThinkingLevel() ?? app.flash("This model has one thinking level"),
    "app.thinking.save": () => runCommand(app, "thinking", app.session.thinkingLevel),
    "app.thinking.toggle"() {
      transcript.thinkingHidden = !transcript.thinkingHidden;
      app.flash(transcript.thinkingHidden ? "Thinking is folded" : "Thinking is shown");
    },
    "app.tools.expand"() {
      transcript.toolsExpanded = !transcript.toolsExpanded;
    },
    "app.message.followUp"() {
      const draft = editor.take();
      return draft && submitter.submit(draft, "followUp");
    },
    "app.message.dequeue"() {
      const { messages } = app.session.clearQueue();
      if (messages.length === 0) app.flash("No message is queued");
      else editor.restore(...messages.map(draftOf));
    },
    "app.history.search": async () =>
      (await ui.input.hold(import("../../commands/history-search.ts"))).searchHistory(app),
    async "app.editor.external"() {
      const { editExternally } = await ui.input.hold(import("../../editor/external-editor.ts"));
      const edited = await editExternally(ui.terminal, editor.draft.text, ui.settings().externalEditor);
      if (edited !== undefined) editor.rewrite(edited);
    },
    "app.clipboard.pasteImage": () => pasteFromClipboard(app),
  };
  const handlers = new Map(Object.entries(own));
  for (const [id, name] of Object.entries(ACTION_COMMANDS)) handlers.set(id, () => runCommand(app, name));
  for (const id of BROWSE_ACTIONS) handlers.set(id, () => ui.screen.browse(id.split(".")[2] as BrowseAction));

  function run(id: string): boolean {
    const handler = handlers.get(id);
    if (handler) app.attempt(handler);
    return handler !== undefined;
  }
  return run;
}

/** Escape and Ctrl+C: each stops the work in hand, and means something else when pressed twice with none. */
function interrupts(app: App, submitter: Submitter): Record<"app.interrupt" | "app.clear", () => unknown> {
  const { ui, editor } = app;
  const pressedAt = new Map<"escape" | "clear", number>();

  function stopWork(): boolean {
    const { session } = app;
    if (!submitter.abandon() && session.isIdle && !session.isBashRunning) return false;
    pressedAt.clear();
    session.abortBash();
    app.attempt(() => session.abort());
    return true;
  }

  function isRepeat(key: "escape" | "clear", windowMs: number): boolean {
    const before = pressedAt.get(key) ?? Number.NEGATIVE_INFINITY;
    pressedAt.set(key, performance.now());
    return performance.now() - before < windowMs;
  }

  return {
    async "app.interrupt"() {
      if (stopWork() || !editor.isEmpty || !isRepeat("escape", DOUBLE_ESCAPE_MS)) return;
      pressedAt.clear();
      const { doubleEscapeAction } = ui.settings();
      if (doubleEscapeAction !== "none") await runCommand(app, doubleEscapeAction);
    },
    "app.clear"() {
      if (stopWork()) return;
      if (isRepeat("clear", QUIT_WINDOW_MS) && editor.isEmpty) return app.quit();
      // Taken, not dropped: it is in the history if the key was a mistake.
      editor.take();
      return app.flash(`Press ${ui.keys.text("app.clear")} again to quit`, QUIT_WINDOW_MS);
    },
  };
}
