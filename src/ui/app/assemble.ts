// Joins the parts of the interface to each other, to the keyboard and to extensions.

import type { Unsubscribe } from "../../platform/emitter.ts";
import type { SessionActions } from "../../runtime/extensions/api/context.ts";
import type { ExtensionUI } from "../../runtime/extensions/api/ui.ts";
import { describeExtensionError, type Frontend } from "../../runtime/extensions/frontend.ts";
import { terminalCommands } from "../commands/builtin-commands.ts";
import { QueueView } from "../dock/queue-view.ts";
import { ExtensionViews } from "../extensions/extension-views.ts";
import { pasteEvent } from "../terminal/input-event.ts";
import type { App } from "./app.ts";
import { actionRunner } from "./input/actions.ts";
import { keyRouter } from "./input/key-router.ts";
import { paste } from "./input/paste.ts";
import type { Submitter } from "./input/submitter.ts";
import { questionsOn } from "./questions.ts";
import { showSession } from "./session-view.ts";

/** Gives the function that shows the runtime's current session, and starts its extensions. */
export function assemble(app: App, submitter: Submitter): () => Promise<void> {
  const { ui, transcript, editor, footer } = app;
  const runAction = actionRunner(app, submitter);
  const routeKey = keyRouter(app, runAction);
  const views = new ExtensionViews({
    ...ui,
    transcript,
    editor,
    footerData: footer.data,
    runAction,
    extensions: () => app.session.extensionHost,
    cwd: () => app.session.cwd,
    thinkingLevel: () => app.session.thinkingLevel,
  });

  editor.submitted.subscribe((draft) => app.attempt(() => submitter.submit(draft)));
  footer.branch.changed.subscribe(ui.requestRender);
  ui.themes.problems.subscribe((problem) => app.configuration.report([problem]));
  ui.screen.pasteRequested.subscribe(() => runAction("app.clipboard.pasteImage"));
  ui.screen.setTranscript(transcript);
  ui.dock.setParts({
    editor,
    queue: new QueueView(ui, () => app.session.queue),
    footer,
  });
  ui.attachSession({
    settings: () => app.session.settingsManager.values,
    intercept: (event) => views.filterInput(event),
    handleInput(event) {
      if (event.type === "key") app.attempt(() => routeKey(event));
      else if (event.type === "paste") app.attempt(() => paste(app, event));
    },
  });

  const frontend: Frontend = {
    mode: "tui",
    ui: extensionUI(app, views),
    actions: sessionActions(app),
    commands: terminalCommands(app),
    shutdown: app.quit,
    onError: (error) => app.report(describeExtensionError(error)),
  };
  let leave: Unsubscribe | undefined;
  return async () => {
    const { session } = app;
    leave?.();
    leave = showSession(app, () => {
      views.reset();
      footer.statuses.clear();
      editor.wrapCompletions(undefined);
    });
    const started = session.bindExtensions(frontend);
    app.endChange();
    await started;
    if (session === app.session) app.configuration.showDiscovered(session);
  };
}

/** `ctx.ui` in the terminal. */
function extensionUI({ ui, transcript, editor, footer }: App, views: ExtensionViews): ExtensionUI {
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

/** What an extension's command may do to the session, done so that the screen follows. */
function sessionActions(app: App): SessionActions {
  const { runtime, editor } = app;
  return {
    newSession: (options) => app.changeSession(() => runtime.newSession(options)),
    switchSession: (path, options) => app.changeSession(() => runtime.switchSession(path, options)),
    async fork(entryId, options) {
      const hadDraft = !editor.isEmpty;
      const { cancelled, selectedText } = await app.changeSession(() => runtime.fork(entryId, options));
      if (selectedText && !hadDraft) editor.restore({ text: selectedText, images: [] });
      return { cancelled };
    },
    navigateTree: (targetId, options) => app.navigate(targetId, options),
    reload: () => app.reload(),
  };
}
