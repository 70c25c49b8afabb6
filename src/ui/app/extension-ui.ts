import type { ExtensionUI } from "../../runtime/extensions/api/ui.ts";
import type { Questions } from "../dialogs/extension-dialogs.ts";
import type { FooterState } from "../dock/footer-state.ts";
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

/** The dialogs, which load on first use. An open one closes when the signal that `retired` gave for it fires. */
export function questionsOn(stage: Stage, retired: () => AbortSignal): Questions {
  const load = async (): Promise<Questions> => {
    const signal = retired();
    const { extensionDialogs } = await stage.loadForQuestion(import("../dialogs/extension-dialogs.ts"));
    return extensionDialogs(stage, signal);
  };
  return {
    select: async (...args) => (await load()).select(...args),
    confirm: async (...args) => (await load()).confirm(...args),
    input: async (...args) => (await load()).input(...args),
    editor: async (...args) => (await load()).editor(...args),
    askQuestions: async (...args) => (await load()).askQuestions(...args),
  };
}
