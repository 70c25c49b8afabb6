import type { ExtensionUI } from "../../runtime/extensions/api/ui.ts";
import type { Questions } from "../dialogs/extension-dialogs.ts";
import type { FooterState } from "../dock/footer/footer-state.ts";
import type { Surfaces } from "../extensions/surfaces.ts";
import { pasteEvent } from "../terminal/input-event.ts";
import type { App } from "./app.ts";
import type { Stage } from "./stage.ts";

/** `ctx.ui` in the terminal. What an extension showed through it is taken down when the extensions are replaced. */
export function createExtensionUI(app: App, footer: FooterState, surfaces: Surfaces): ExtensionUI {
  const { stage, transcript, editor, view } = app;
  let lifetime = new AbortController();
  view.extensionsReplaced.subscribe(() => {
    lifetime.abort();
    lifetime = new AbortController();
    surfaces.reset();
    footer.statuses.clear();
    editor.wrapCompletions(undefined);
  });
  const shown =
    <Args extends unknown[]>(change: (...args: Args) => unknown) =>
    (...args: Args): void => {
      change(...args);
      stage.requestRender();
    };
  return {
    ...surfaces.calls(),
    ...questionsOn(stage, () => lifetime.signal),
    notify: (message, type = "info") => transcript.notice(type, message),
    setStatus: shown((key, text) => (text ? footer.statuses.set(key, String(text)) : footer.statuses.delete(key))),
    setTitle: (title) => stage.terminal.setTitle(title),
    getToolsExpanded: () => transcript.toolsExpanded,
    setToolsExpanded(expanded) {
      transcript.toolsExpanded = expanded;
    },
    getEditorText: () => editor.draft.text,
    setEditorText: shown((text) => editor.editor.setText(String(text))),
    pasteToEditor: shown((text) => editor.editor.handleInput(pasteEvent(text))),
    addAutocompleteProvider: (wrap) => editor.wrapCompletions(wrap),
  };
}

/**
 * The dialogs, which load on first use. They open one at a time, so that a key meant for the question being read never
 * answers a newer one. Each closes when the signal that `retired` gave for it fires.
 */
export function questionsOn(stage: Stage, retired: () => AbortSignal): Questions {
  let previous: Promise<unknown> = Promise.resolve();
  const inTurn = <Answer>(ask: (questions: Questions) => Promise<Answer>): Promise<Answer> => {
    const signal = retired();
    const answer = previous.then(async () => {
      const { extensionDialogs } = await stage.loadForQuestion(import("../dialogs/extension-dialogs.ts"));
      return ask(extensionDialogs(stage, signal));
    });
    previous = Promise.allSettled([answer]);
    return answer;
  };
  return {
    select: (...args) => inTurn((questions) => questions.select(...args)),
    confirm: (...args) => inTurn((questions) => questions.confirm(...args)),
    input: (...args) => inTurn((questions) => questions.input(...args)),
    editor: (...args) => inTurn((questions) => questions.editor(...args)),
    askQuestions: (...args) => inTurn((questions) => questions.askQuestions(...args)),
  };
}
