import { messageOf, UserError } from "../../platform/errors.ts";
import { sanitize } from "../../render/sanitize.ts";
import type { ExtensionUI, NoticeType } from "./api/ui.ts";
import { BackgroundWork } from "./background-work.ts";
import type { Extension } from "./extension.ts";
import type { ExtensionSession } from "./extension-session.ts";
import { describeExtensionError, type ExtensionError, type Frontend } from "./frontend.ts";
import { announcePrompts, type PromptEvent } from "./ui/announced-ui.ts";
import { createHeadlessUI } from "./ui/headless-ui.ts";

/** The session and the front end that a host is bound to. Both arrive after the extensions have loaded. */
export class Bindings {
  readonly background = new BackgroundWork();
  session: ExtensionSession | undefined;
  /** What `before_agent_start` handlers have returned so far. The session is told only once they have all run. */
  proposedSystemPrompt: string | undefined;
  #frontend: Frontend = { mode: "print" };
  #ui: ExtensionUI = createHeadlessUI();

  get frontend(): Frontend {
    return this.#frontend;
  }

  get ui(): ExtensionUI {
    return this.#ui;
  }

  attach(frontend: Frontend, announce: (event: PromptEvent) => void): void {
    this.#frontend = frontend;
    this.#ui = frontend.ui ? announcePrompts(frontend.ui, announce) : createHeadlessUI();
  }

  /** The session, for an extension that may still use it. */
  sessionFor(extension: Extension): ExtensionSession {
    extension.assertNotRetired();
    if (this.session) return this.session;
    throw new UserError("There is no session yet. Move this call into a handler, such as that of session_start.");
  }

  report(extensionPath: string, event: string, error: unknown): void {
    this.#deliver({ extensionPath, event, error: messageOf(error) });
  }

  #deliver(raw: ExtensionError): void {
    const report = { ...raw, error: this.session?.maskSecrets(raw.error) ?? raw.error };
    if (this.#frontend.onError) this.#frontend.onError(report);
    else process.stderr.write(`${sanitize(describeExtensionError(report))}\n`);
  }

  warn(extension: Extension, message: string): void {
    if (extension.state === "retired") return;
    if (extension.state === "loading") extension.warnings.push(message);
    else this.print(message, "warning");
  }

  /** Shows a command's result: as a notice, or in print mode on stdout. */
  print(text: string, type: NoticeType = "info"): void {
    const { ui, print } = this.#frontend;
    if (ui) ui.notify(text, type);
    else if (print && type === "info") print(text);
    else process.stderr.write(`${sanitize(text)}\n`);
  }

  /** Work that an extension has started and does not wait for. Its failure is reported, and a headless mode waits for it. */
  watch(extension: Extension, name: string, work: Promise<unknown>): void {
    this.background.add(this.attempt(extension, name, () => work));
  }

  /** Runs an extension's code. What it throws is reported, and gives undefined. */
  async attempt<Result>(extension: Extension, event: string, work: () => Result): Promise<Awaited<Result> | undefined> {
    try {
      return await work();
    } catch (error) {
      const refusal = extension.bundled && error instanceof UserError;
      this.#deliver({ extensionPath: extension.path, event, error: messageOf(error), ...(refusal && { refusal }) });
      return undefined;
    }
  }
}
