import type { AgentSession } from "../../../runtime/agent/agent-session.ts";
import type { QueueKind } from "../../../runtime/agent/run/queues.ts";
import { parseInvocation } from "../../../runtime/extensions/commands.ts";
import { parseSlashCommand } from "../../../runtime/resources/expand.ts";
import type { Submission } from "../../editor/editor-slot.ts";
import { nearestWord } from "../../widgets/nearest-word.ts";
import type { App } from "../app.ts";

/** Takes what leaves the editor to where it belongs: a command of ours, the shell, or the agent. */
export class Submitter {
  /** The text that was last held back as a likely typo. */
  private heldBack: string | undefined;
  /** The prompts that the session is still busy with. It counts as idle while extensions are reading one. */
  private readonly pending = new Set<Submission>();

  constructor(private readonly app: App) {}

  /** `queue` is the one that a prompt joins if the agent is busy. No draft sends what an interruption left queued. */
  async submit(draft: Submission | undefined, queue: QueueKind = "steer"): Promise<unknown> {
    const { app } = this;
    if (!draft) return app.session.queue.held && app.session.resumeQueue();
    const command = draft.kind === "command" ? parseSlashCommand(draft.text) : undefined;
    app.flash(undefined);
    app.ui.screen.browse("bottom");
    // Quitting must work even if the change never ends.
    if (app.change && command?.name !== "quit" && command?.name !== "exit") await app.change.promise;
    const invocation = command && parseInvocation(draft.text, () => app.session.extensionHost.commands);
    if (invocation?.command.source === "builtin") return invocation.run();
    if (draft.kind === "shell") return this.runShell(draft.text);
    return this.holdBackTypo(draft) || this.prompt(draft, queue, invocation !== undefined);
  }

  /** Stops waiting for the prompts that were sent, and says whether there were any. */
  abandon(): boolean {
    const hadAny = this.pending.size > 0;
    this.pending.clear();
    this.showWork();
    return hadAny;
  }

  /** A prompt that is refused, or that has no model to go to, goes back into the editor. */
  private async prompt(draft: Submission, queue: QueueKind, isCommand: boolean): Promise<void> {
    const { text, images, kind } = draft;
    const { session, editor } = this.app;
    if (!session.model && kind === "prompt") {
      editor.restore(draft);
      return (await import("../../commands/first-run.ts")).guideFirstRun(this.app);
    }
    let accepted = false;
    const onAccepted = (): void => {
      accepted = true;
    };
    if (!isCommand) this.pending.add(draft);
    this.showWork();
    try {
      const expandPromptTemplates = kind === "command";
      await session.prompt(text, { images, expandPromptTemplates, streamingBehavior: queue, onAccepted });
    } finally {
      if (!accepted) editor.restore(draft);
      this.pending.delete(draft);
      this.showWork();
    }
  }

  private showWork(): void {
    this.app.ui.screen.status.setPromptPending(this.pending.size > 0);
  }

  /** An unknown `/name` is more often a typo than a message, so it goes back to the editor until it is entered again. */
  private holdBackTypo(draft: Submission): boolean {
    const { editor, ui, session } = this.app;
    const warning =
      draft.kind === "command" && draft.text !== this.heldBack ? typoWarning(draft.text, session) : undefined;
    this.heldBack = warning && draft.text;
    if (!warning) return false;
    editor.restore(draft);
    this.app.flash(`${warning} ${ui.keys.text("tui.input.submit")} sends it as text`);
    return true;
  }

  private async runShell(text: string): Promise<void> {
    const { session, transcript } = this.app;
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

function typoWarning(text: string, session: AgentSession): string | undefined {
  const [, name, more] = /^\/([\w:-]+)(?:$|(\s))/.exec(text) ?? [];
  const { commands } = session.extensionHost;
  const command = commands.find((listed) => listed.name === name);
  if (command?.source === "builtin") return `/${name} takes no arguments;`;
  if (!name || command) return undefined;
  const names = commands.map((listed) => listed.name);
  const nearest = nearestWord(name, names);
  if (nearest) return `There is no /${name}. Did you mean /${nearest}?`;
  return more ? undefined : `There is no command /${name};`;
}
