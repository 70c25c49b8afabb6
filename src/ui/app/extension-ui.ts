import type { ExtensionUI } from "../../runtime/extensions/api/ui.ts";
import type { Questions } from "../dialogs/extension-dialogs.ts";
import type { FooterState } from "../dock/footer/footer-state.ts";
import type { ExtensionViews } from "../extensions/extension-views.ts";
import { pasteEvent } from "../terminal/input-event.ts";
import type { App } from "./app.ts";
import type { TerminalUI } from "./terminal-ui.ts";

/** `ctx.ui` in the terminal. What an extension showed through it is taken down when the extensions are replaced. */
export function createExtensionUI(app: App, footer: FooterState, views: ExtensionViews): ExtensionUI {
  const { ui, transcript, editor, view } = app;
  view.extensionsReplaced.subscribe(() => {
    views.reset();
    footer.statuses.clear();
    editor.wrapCompletions(undefined);
  });
  const shown =
    <Args extends unknown[]>(change: (...args: Args) => unknown) =>
    (...args: Args): void => {
      change(...args);
      ui.requestRender();
    };
  const calls = views.calls();
  return {
    ...calls,
    ...questionsOn(ui, () => views.signal),
    custom(factory, options) {
      if (!options?.question) return calls.custom(factory, options);
      const signal = AbortSignal.any([views.signal, options.signal ?? []].flat());
      return ui.ask(import("../kit/ink-view.tsx"), () => calls.custom(factory, { ...options, signal }));
    },
    notify: (message, type = "info") => transcript.notice(type, message),
    setStatus: shown((key, text) => (text ? footer.statuses.set(key, String(text)) : footer.statuses.delete(key))),
    setTitle: (title) => ui.terminal.setTitle(title),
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

/** The dialogs, which load on first use. Each closes when the signal that `lifetime` gave for it fires. */
export function questionsOn(ui: TerminalUI, lifetime: () => AbortSignal): Questions {
  const inTurn = <Result>(ask: (questions: Questions) => Promise<Result>): Promise<Result> => {
    const signal = lifetime();
    return ui.ask(import("../dialogs/extension-dialogs.ts"), (module) => ask(module.extensionDialogs(ui, signal)));
  };
  return {
    select: (...args) => inTurn((questions) => questions.select(...args)),
    confirm: (...args) => inTurn((questions) => questions.confirm(...args)),
    input: (...args) => inTurn((questions) => questions.input(...args)),
    editor: (...args) => inTurn((questions) => questions.editor(...args)),
    askQuestions: (...args) => inTurn((questions) => questions.askQuestions(...args)),
  };
}
