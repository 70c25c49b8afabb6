import { messageOf } from "../../platform/errors.ts";
import { sanitize } from "../../render/sanitize.ts";
import type { AgentSession } from "../../runtime/agent/agent-session.ts";
import type { AgentSessionRuntime } from "../../runtime/agent/session-runtime.ts";
import type { Cancellable, NavigateOptions } from "../../runtime/extensions/api/context.ts";
import { Footer } from "../dock/footer/footer.ts";
import { draftOf } from "../editor/attachments.ts";
import { BuiltinCompletions } from "../editor/completion/builtin-completions.ts";
import { EditorSlot } from "../editor/editor-slot.ts";
import { Transcript } from "../transcript/transcript.ts";
import { ConfigurationView } from "./configuration-view.ts";
import type { TerminalUI } from "./terminal-ui.ts";

/** The parts of the running interface, as commands and keys are handed them. */
export class App {
  readonly footer: Footer;
  readonly transcript: Transcript;
  readonly editor: EditorSlot;
  readonly configuration: ConfigurationView;
  /** Set while the session is being replaced or reloaded, when a prompt would go to the one that is ending. */
  change: PromiseWithResolvers<void> | undefined;

  constructor(
    readonly ui: TerminalUI,
    readonly runtime: AgentSessionRuntime,
    readonly quit: () => void,
    verbose: boolean,
  ) {
    this.footer = new Footer(ui.theme, () => this.session);
    this.transcript = new Transcript({
      ...ui,
      get cwd() {
        return runtime.session.cwd;
      },
    });
    this.editor = new EditorSlot(ui, {
      completions: new BuiltinCompletions({
        cwd: () => this.session.cwd,
        commands: () => this.session.extensionHost.commands,
      }),
      thinkingLevel: () => this.session.thinkingLevel,
      onError: this.report,
    });
    this.configuration = new ConfigurationView(ui, this.transcript, verbose);
  }

  /** The current one, so read it again after anything that may replace it. */
  get session(): AgentSession {
    return this.runtime.session;
  }

  readonly report = (error: unknown): void => this.transcript.notice("error", sanitize(messageOf(error)));

  /** Starts something that the user asked for. What it throws is shown in the transcript. */
  attempt(work: () => unknown): void {
    void Promise.try(work).catch(this.report).finally(this.ui.requestRender);
  }

  flash(text: string | undefined, durationMs?: number): void {
    this.ui.screen.status.flash(text, durationMs);
  }

  changeSession<Result>(change: () => Promise<Result>): Promise<Result> {
    this.change ??= Promise.withResolvers();
    return Promise.try(change).finally(() => this.endChange());
  }

  /** The new session can take prompts, though whoever asked for it may still be at work in it. */
  endChange(): void {
    this.change?.resolve();
    this.change = undefined;
  }

  async reload(): Promise<void> {
    const { session, configuration } = this;
    configuration.forgetReported();
    await this.changeSession(() => session.reload());
    configuration.showDiscovered(session);
  }

  /** Moves in the session's tree. A prompt that was chosen goes into the editor, to be changed. */
  async navigate(targetId: string, options?: NavigateOptions): Promise<Cancellable> {
    const { cancelled, editorText } = await this.session.navigateTree(targetId, options);
    const entry = this.session.sessionManager.getEntry(targetId);
    const prompt = entry?.type === "message" && entry.message.role === "user" ? entry.message : undefined;
    if (editorText !== undefined) this.editor.restore(draftOf(prompt ?? { content: editorText }));
    return { cancelled };
  }
}
