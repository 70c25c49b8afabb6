// The prompt editor on its own, driven by key names and read as plain text.

import { Theme } from "../../src/render/theme/theme.ts";
import { settingsSchema } from "../../src/runtime/config/settings.ts";
import { BuiltinCompletions, type CompletableCommand } from "../../src/ui/editor/completion/builtin-completions.ts";
import { EditorSlot, type Submission } from "../../src/ui/editor/editor-slot.ts";
import { Keybindings } from "../../src/ui/keys/keybindings.ts";
import { splitAtCaret } from "../../src/ui/screen/view.ts";
import { pasteEvent } from "../../src/ui/terminal/input-event.ts";

export class EditorHarness {
  readonly sent: Submission[] = [];
  readonly slot: EditorSlot;
  width = 40;

  constructor({ cwd = ".", commands = [] as CompletableCommand[] } = {}) {
    const settings = settingsSchema.parse({});
    const context = { theme: new Theme(), keys: new Keybindings(), settings: () => settings, requestRender() {} };
    this.slot = new EditorSlot(context, {
      completions: new BuiltinCompletions({ cwd: () => cwd, commands: () => commands }),
      thinkingLevel: () => "off",
      onError(error) {
        throw error;
      },
    });
    this.slot.submitted.subscribe((draft) => this.sent.push(draft));
  }

  type(text: string): this {
    for (const character of text) {
      this.slot.editor.handleInput({ type: "key", key: character, text: character, raw: character });
    }
    return this;
  }

  press(...keys: string[]): this {
    for (const key of keys) {
      this.rows();
      this.slot.editor.handleInput({ type: "key", key, raw: "" });
    }
    return this;
  }

  paste(text: string): this {
    this.slot.editor.handleInput(pasteEvent(text));
    return this;
  }

  /** Every row, with `|` before the caret. */
  rows(): string[] {
    return this.slot.render(this.width, 30).map((row) => {
      const caret = splitAtCaret(row);
      return Bun.stripANSI(caret ? `${caret.before}|${caret.cell}${caret.after}` : row).trimEnd();
    });
  }

  /** The rows between the rules, without their gutter. */
  get shown(): string {
    const rows = this.rows();
    const body = rows.slice(this.menu.length + 1, -1);
    return body.map((row) => row.slice(3)).join("\n");
  }

  get menu(): string[] {
    const rows = this.rows();
    const top = rows.findIndex((row) => row.startsWith(" ─"));
    return rows.slice(0, top).map((row) => row.slice(3).split("  ")[0]!);
  }
}
