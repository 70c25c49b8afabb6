import type { Lane } from "../../runtime/agent/run/queues.ts";
import { parseSlashCommand } from "../../runtime/resources/expand.ts";
import { allCommands, isBuiltinCommand, runCommand } from "../commands/builtin-commands.ts";
import type { Draft } from "../editor/attachments.ts";
import type { Submission } from "../editor/editor-slot.ts";
import type { App } from "./app.ts";

/** Takes what leaves the editor to where it belongs: a command of ours, the shell, or the agent. */
export class Submitter {
  readonly #app: App;
  /** The unknown command that the user has just been told of. */
  #queried: string | undefined;

  constructor(app: App) {
    this.#app = app;
  }

  /** `lane` is the queue that a prompt joins if the agent is busy. */
  async submit(draft: Submission, lane: Lane = "steer"): Promise<void> {
    const app = this.#app;
    const command = draft.kind === "command" ? parseSlashCommand(draft.text) : undefined;
    app.stage.screen.status.flash(undefined);
    app.stage.screen.browse("bottom");
    // Quitting must work even if the change never ends.
    if (app.changes.pending && command?.name !== "quit" && command?.name !== "exit") await app.changes.pending;
    if (command && isBuiltinCommand(command.name)) await runCommand(app, command.name, command.args);
    else if (draft.kind === "shell") await this.#runShell(draft.text);
    else if (!this.#queryUnknownCommand(draft)) await this.#prompt(draft, lane);
  }

  /** A prompt that is refused, or that has no model to go to, goes back into the editor. */
  async #prompt(draft: Submission, lane: Lane): Promise<void> {
    const { text, images, kind } = draft;
    if (!this.#app.session.model && kind === "prompt") {
      this.#app.editor.restore(draft);
      return (await import("../commands/first-run.ts")).guideFirstRun(this.#app);
    }
    let accepted = false;
    const onAccepted = (): void => {
      accepted = true;
    };
    try {
      const expandPromptTemplates = kind === "command";
      await this.#app.session.prompt(text, { images, expandPromptTemplates, streamingBehavior: lane, onAccepted });
    } finally {
      if (!accepted) this.#app.editor.restore(draft);
    }
  }

  /** A lone `/word` is far more often a slip than a message, so it is sent only if it is entered twice. */
  #queryUnknownCommand(draft: Draft): boolean {
    const { editor, stage } = this.#app;
    const name = /^\/([\w:-]+)$/.exec(draft.text)?.[1];
    const unknown = name !== undefined && !allCommands(this.#app.session).some((command) => command.name === name);
    this.#queried = unknown && name !== this.#queried ? name : undefined;
    if (this.#queried === undefined) return false;
    editor.restore(draft);
    stage.screen.status.flash(`There is no command /${name}; ${stage.keys.text("tui.input.submit")} sends it as text`);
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
