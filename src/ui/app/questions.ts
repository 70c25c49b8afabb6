// The questions that extensions and the agent's own tool may put to the user. Their dialogs load on first use.

import { plainText } from "../../render/sanitize.ts";
import { textWidth } from "../../render/text/width.ts";
import type { DialogOptions, Dialogs, ExtensionUI } from "../../runtime/extensions/api/ui.ts";
import type { TerminalUI } from "./terminal-ui.ts";

/** A longer list gets a search field. */
const LONGEST_PLAIN_LIST = 12;
const TITLE_MARGIN = 16;

/** Each dialog also closes when the signal fires that `lifetime` gave as it was asked for. */
export function questionsOn(ui: TerminalUI, lifetime?: () => AbortSignal): Dialogs & Pick<ExtensionUI, "askQuestions"> {
  function ask<Module, Result>(
    loading: Promise<Module>,
    options: DialogOptions | undefined,
    open: (module: Module, ending: DialogOptions) => Promise<Result>,
  ): Promise<Result> {
    const signal = AbortSignal.any([lifetime?.() ?? [], options?.signal ?? []].flat());
    return ui.ask(loading, (module) => open(module, { signal, timeout: options?.timeout }));
  }

  /** A title may run to many lines, such as a command to approve. What the rule has no room for goes below it. */
  function heading(title: string, message = ""): { title: string; text: string } {
    const [first = "", ...rest] = plainText(String(title)).split("\n");
    const fits = textWidth(first) <= ui.terminal.columns - TITLE_MARGIN;
    const lines = [...(fits ? [] : [first]), ...rest, plainText(String(message))];
    return { title: fits ? first : "Question", text: lines.join("\n").replace(/^\n+|\s+$/g, "") };
  }

  return {
    select: (title, options, dialog) =>
      ask(import("../dialogs/choice.tsx"), dialog, ({ choose, pick }, ending) => {
        const question = { ...heading(title), initial: dialog?.initial };
        const choices = options.map((option) => ({ value: option, label: String(option) }));
        return choices.length > LONGEST_PLAIN_LIST && question.text === ""
          ? pick(ui, { ...question, items: choices }, ending)
          : choose(ui, { ...question, choices }, ending);
      }),
    confirm: (title, message, dialog) =>
      ask(import("../dialogs/choice.tsx"), dialog, ({ confirm }, ending) =>
        confirm(ui, { ...heading(title, message), initial: dialog?.initial }, ending),
      ),
    input: (title, placeholder, dialog) =>
      ask(import("../dialogs/text-prompt.tsx"), dialog, ({ askText }, ending) =>
        askText(ui, { ...heading(title), placeholder }, ending),
      ),
    editor: (title, initial) =>
      ask(import("../dialogs/text-prompt.tsx"), undefined, ({ askText }, ending) =>
        askText(ui, { ...heading(title), initial, multiline: true }, ending),
      ),
    askQuestions: (questions, dialog) =>
      ask(import("../dialogs/questions/questions-dialog.tsx"), dialog, ({ askQuestions }, ending) =>
        askQuestions(ui, questions, ending),
      ),
  };
}
