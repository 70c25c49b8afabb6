import { runCommand } from "../../commands/builtin-commands.ts";
import { draftOf } from "../../editor/attachments.ts";
import { type AppActionId, BROWSE_ACTIONS } from "../../keys/actions.ts";
import type { BrowseAction } from "../../transcript/browse/transcript-view.ts";
import type { App } from "../app.ts";
import { Interrupts } from "./interrupts.ts";
import { pasteFromClipboard } from "./paste.ts";
import type { Submitter } from "./submitter.ts";

/** What each of the application's actions does, whether a key, the palette or an extension's editor asks for it. */
export class ActionRunner {
  readonly #app: App;
  readonly #handlers: ReadonlyMap<string, () => unknown>;

  constructor(app: App, submitter: Submitter) {
    this.#app = app;
    const palette = async (): Promise<void> => {
      const { openPalette } = await app.ui.input.hold(import("../../commands/palette.ts"));
      await openPalette(app, (id) => this.run(id));
    };
    this.#handlers = new Map([
      ...Object.entries({ ...appHandlers(app, submitter), "app.palette": palette }),
      ...BROWSE_ACTIONS.map((id) => [id, () => app.ui.screen.browse(id.split(".")[2] as BrowseAction)] as const),
    ]);
  }

  /** False if the action is not the application's. */
  run(id: string): boolean {
    const handler = this.#handlers.get(id);
    if (handler) this.#app.attempt(handler);
    return handler !== undefined;
  }
}

function appHandlers(app: App, submitter: Submitter): Record<Exclude<AppActionId, "app.palette">, () => unknown> {
  const { ui, transcript, editor } = app;
  const interrupts = new Interrupts(app, submitter);
  const command = (name: string) => () => runCommand(app, name);
  return {
    "app.interrupt": () => interrupts.escape(),
    "app.clear": () => interrupts.clear(),
    "app.exit": () => editor.isEmpty && app.quit(),
    "app.suspend": () => ui.terminal.suspend(),
    "app.model.select": command("model"),
    "app.model.cycleForward": () => cycleModel(app, "forward"),
    "app.model.cycleBackward": () => cycleModel(app, "backward"),
    "app.thinking.select": command("thinking"),
    "app.thinking.cycle": () => app.session.cycleThinkingLevel() ?? flash(app, "This model has one thinking level"),
    "app.thinking.save": () => runCommand(app, "thinking", app.session.thinkingLevel),
    "app.thinking.toggle": () => {
      transcript.thinkingHidden = !transcript.thinkingHidden;
      flash(app, transcript.thinkingHidden ? "Thinking is folded" : "Thinking is shown");
    },
    "app.tools.expand": () => {
      transcript.toolsExpanded = !transcript.toolsExpanded;
    },
    "app.message.followUp": () => {
      const draft = editor.take();
      return draft && submitter.submit(draft, "followUp");
    },
    "app.message.dequeue": () => dequeue(app),
    "app.message.copy": command("copy"),
    "app.history.search": async () =>
      (await ui.input.hold(import("../../commands/history-search.ts"))).searchHistory(app),
    "app.editor.external": () => editDraftExternally(app),
    "app.clipboard.pasteImage": () => pasteFromClipboard(app),
    "app.session.new": command("new"),
    "app.session.resume": command("resume"),
    "app.session.tree": command("tree"),
    "app.session.fork": command("fork"),
  };
}

function flash({ ui }: App, text: string): void {
  ui.screen.status.flash(text);
}

async function cycleModel(app: App, direction: "forward" | "backward"): Promise<void> {
  if (!(await app.session.cycleModel(direction))) flash(app, "There is no other model; use /login to add a provider");
}

function dequeue(app: App): void {
  const { messages } = app.session.clearQueue();
  if (messages.length === 0) flash(app, "No message is queued");
  else app.editor.restore(...messages.map(draftOf));
}

async function editDraftExternally({ ui, editor }: App): Promise<void> {
  const { editExternally } = await ui.input.hold(import("../../editor/external-editor.ts"));
  const edited = await editExternally(ui.terminal, editor.draft.text, ui.settings().externalEditor);
  if (edited !== undefined) editor.rewrite(edited);
}
