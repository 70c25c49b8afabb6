import type { AgentSession } from "../../../runtime/agent/agent-session.ts";
import type { QueueKind } from "../../../runtime/agent/run/queues.ts";
import { type Invocation, parseInvocation } from "../../../runtime/extensions/commands.ts";
import { parseSlashCommand } from "../../../runtime/resources/expand.ts";
import type { Submission } from "../../editor/editor-slot.ts";
import { nearestWord } from "../../widgets/nearest-word.ts";
import type { App } from "../app.ts";

/** Takes what leaves the editor to where it belongs: a command of ours, the shell, or the agent. */
export class Submitter {
  readonly #app: App;
  /** The text that was last held back as a likely typo. */
  #heldBack: string | undefined;
  /** The prompts that the session is still busy with. It counts as idle while extensions are reading one. */
  readonly #pending = new Set<Submission>();

  constructor(app: App) {
    this.#app = app;
  }

  /** `queue` is the one that a prompt joins if the agent is busy. */
  async submit(draft: Submission, queue: QueueKind = "steer"): Promise<void> {
    const app = this.#app;
    const command = draft.kind === "command" ? parseSlashCommand(draft.text) : undefined;
    app.ui.screen.status.flash(undefined);
    app.ui.screen.browse("bottom");
    // Quitting must work even if the change never ends.
    if (app.changes.pending && command?.name !== "quit" && command?.name !== "exit") await app.changes.pending;
    const invocation = invocationIn(draft, app.session);
    if (invocation?.command.source === "builtin") await invocation.run();
    else if (draft.kind === "shell") await this.#runShell(draft.text);
    else if (!this.#holdBackTypo(draft)) await this.#prompt(draft, queue);
  }

  /** Sends the messages that an interruption left in the queue. */
  sendHeld(): void {
    const { session } = this.#app;
    if (session.queue.held) session.resumeQueue();
  }

  /** Stops waiting for the prompts that were sent, and says whether there were any. */
  abandon(): boolean {
    const hadAny = this.#pending.size > 0;
    this.#pending.clear();
    this.#showWork();
    return hadAny;
  }

  /** A prompt that is refused, or that has no model to go to, goes back into the editor. */
  async #prompt(draft: Submission, queue: QueueKind): Promise<void> {
    const { text, images, kind } = draft;
    const { session, editor } = this.#app;
    if (!session.model && kind === "prompt") {
      editor.restore(draft);
      return (await import("../../commands/first-run.ts")).guideFirstRun(this.#app);
    }
    let accepted = false;
    const onAccepted = (): void => {
      accepted = true;
    };
    if (!invocationIn(draft, session)) this.#pending.add(draft);
    this.#showWork();
    try {
      const expandPromptTemplates = kind === "command";
      await session.prompt(text, { images, expandPromptTemplates, streamingBehavior: queue, onAccepted });
    } finally {
      if (!accepted) editor.restore(draft);
      this.#pending.delete(draft);
      this.#showWork();
    }
  }

  #showWork(): void {
    this.#app.ui.screen.status.setPromptPending(this.#pending.size > 0);
  }

  /** An unknown `/name` is more often a typo than a message, so it goes back to the editor until it is entered again. */
  #holdBackTypo(draft: Submission): boolean {
    const { editor, ui, session } = this.#app;
    const warning =
      draft.kind === "command" && draft.text !== this.#heldBack ? typoWarning(draft.text, session) : undefined;
    this.#heldBack = warning && draft.text;
    if (!warning) return false;
    editor.restore(draft);
    ui.screen.status.flash(`${warning} ${ui.keys.text("tui.input.submit")} sends it as text`);
    return true;
  }

  async #runShell(text: string): Promise<void> {
    const { session, transcript } = this.#app;
    const excludeFromContext = text.startsWith("!!");
    const command = text.slice(excludeFromContext ? 2 : 1).trim();
    if (command === "") return;
    const card = transcript.startShell(command, excludeFromContext);
    try {
      card.finish(await session.executeBash(command, card.append, { excludeFromContext }));
    } catch (error) {
      card.finish({ output: "", cancelled: true, truncated: false });
      throw error;
    }
  }
}

function invocationIn({ kind, text }: Submission, session: AgentSession): Invocation | undefined {
  return kind === "command" ? parseInvocation(text, () => session.extensionHost.commands) : undefined;
}

function typoWarning(text: string, session: AgentSession): string | undefined {
  const [, name, more] = /^\/([\w:-]+)(?:$|(\s))/.exec(text) ?? [];
  const command = session.extensionHost.commands.find((listed) => listed.name === name);
  if (command?.source === "builtin") return `/${name} takes no arguments;`;
  if (!name || command) return undefined;
  const nearest = nearestWord(
    name,
    session.extensionHost.commands.map((listed) => listed.name),
  );
  if (nearest) return `There is no /${name}. Did you mean /${nearest}?`;
  return more ? undefined : `There is no command /${name};`;
}
