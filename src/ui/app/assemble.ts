// The one place where the parts of the interface are made and joined.

import { messageOf } from "../../platform/errors.ts";
import { sanitize } from "../../render/sanitize.ts";
import type { AgentSessionRuntime } from "../../runtime/agent/session-runtime.ts";
import type { SessionActions } from "../../runtime/extensions/api/context.ts";
import { describeExtensionError, type Frontend } from "../../runtime/extensions/frontend.ts";
import { terminalCommands } from "../commands/builtin-commands.ts";
import { Footer } from "../dock/footer/footer.ts";
import { FooterState } from "../dock/footer/footer-state.ts";
import { QueueView } from "../dock/queue-view.ts";
import { BuiltinCompletions } from "../editor/completion/builtin-completions.ts";
import { EditorSlot } from "../editor/editor-slot.ts";
import { ExtensionViews } from "../extensions/extension-views.ts";
import { Transcript } from "../transcript/transcript.ts";
import type { App } from "./app.ts";
import { createExtensionUI } from "./extension-ui.ts";
import { ActionRunner } from "./input/action-runner.ts";
import { KeyRouter } from "./input/key-router.ts";
import { paste } from "./input/paste.ts";
import { Submitter } from "./input/submitter.ts";
import { ConfigurationView } from "./session/configuration-view.ts";
import { navigate } from "./session/navigate.ts";
import { SessionChanges } from "./session/session-changes.ts";
import { SessionView } from "./session/session-view.ts";
import type { TerminalUI } from "./terminal-ui.ts";

export interface AssemblyOptions {
  ui: TerminalUI;
  runtime: AgentSessionRuntime;
  verbose: boolean;
  quit(): void;
}

export interface Assembly {
  app: App;
  submitter: Submitter;
  /** What each session's extensions are connected to. */
  frontend: Frontend;
}

export function assemble(options: AssemblyOptions): Assembly {
  const { ui, runtime } = options;
  const footer = new FooterState();
  const app = createApp(options, footer);
  const { transcript, editor } = app;
  const submitter = new Submitter(app);
  const actions = new ActionRunner(app, submitter);
  const router = new KeyRouter(app, actions);
  const views = new ExtensionViews({
    ...ui,
    transcript,
    editor,
    footerData: footer,
    runAction: (id) => actions.run(id),
    extensions: () => runtime.session.extensionHost,
    cwd: () => runtime.session.cwd,
    thinkingLevel: () => runtime.session.thinkingLevel,
  });

  editor.submitted.subscribe((draft) => app.attempt(() => (draft ? submitter.submit(draft) : submitter.sendHeld())));
  footer.branch.changed.subscribe(ui.requestRender);
  ui.themes.problems.subscribe((problem) => app.configuration.report([problem]));
  ui.screen.pasteRequested.subscribe(() => actions.run("app.clipboard.pasteImage"));
  ui.screen.setTranscript(transcript);
  ui.dock.setParts({
    editor,
    queue: new QueueView(ui, () => runtime.session.queue),
    footer: new Footer(ui.theme, footer, () => runtime.session),
  });
  ui.attachSession({
    settings: () => runtime.session.settingsManager.values,
    intercept: (event) => views.filterInput(event),
    handleInput(event) {
      if (event.type === "key") app.attempt(() => router.handle(event));
      else if (event.type === "paste") app.attempt(() => paste(app, event));
    },
  });

  const frontend: Frontend = {
    mode: "tui",
    ui: createExtensionUI(app, footer, views),
    actions: sessionActions(app),
    commands: terminalCommands(app),
    shutdown: app.quit,
    onError: (error) => transcript.notice("error", sanitize(describeExtensionError(error))),
  };
  return { app, submitter, frontend };
}

function createApp({ ui, runtime, verbose, quit }: AssemblyOptions, footer: FooterState): App {
  const transcript = new Transcript({
    ...ui,
    keyText: (action) => ui.keys.text(action),
    get cwd() {
      return runtime.session.cwd;
    },
  });
  const report = (error: unknown): void => transcript.notice("error", sanitize(messageOf(error)));
  const editor = new EditorSlot(ui, {
    completions: new BuiltinCompletions({
      cwd: () => runtime.session.cwd,
      commands: () => runtime.session.extensionHost.commands,
    }),
    thinkingLevel: () => runtime.session.thinkingLevel,
    onError: report,
  });
  const configuration = new ConfigurationView(ui, transcript, verbose);
  const parts = { ui, transcript, editor, runtime, configuration, changes: new SessionChanges() };
  return {
    ...parts,
    get session() {
      return runtime.session;
    },
    view: new SessionView({ ...parts, footer }),
    attempt: (work) => void Promise.try(work).catch(report).finally(ui.requestRender),
    quit,
  };
}

/** What an extension's command may do to the session, done so that the screen follows. */
function sessionActions(app: App): SessionActions {
  const { runtime, view, changes, editor } = app;
  return {
    newSession: (options) => changes.run(() => runtime.newSession(options)),
    switchSession: (path, options) => changes.run(() => runtime.switchSession(path, options)),
    async fork(entryId, options) {
      const hadDraft = !editor.isEmpty;
      const { cancelled, selectedText } = await changes.run(() => runtime.fork(entryId, options));
      if (selectedText && !hadDraft) editor.restore({ text: selectedText, images: [] });
      return { cancelled };
    },
    navigateTree: (targetId, options) => navigate(app, targetId, options),
    reload: () => view.reload(),
  };
}
