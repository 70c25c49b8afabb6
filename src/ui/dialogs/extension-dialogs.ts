// The questions that extensions and the agent's own tool may put to the user.

import { plainText } from "../../render/sanitize.ts";
import { textWidth } from "../../render/text/width.ts";
import type { DialogOptions, Dialogs, ExtensionUI } from "../../runtime/extensions/api/ui.ts";
import { editExternally } from "../editor/external-editor.ts";
import { choose, confirm } from "./choice.tsx";
import type { DialogHost } from "./open-dialog.ts";
import { pick } from "./picker.tsx";
import { askQuestions } from "./questions/questions-dialog.tsx";
import { askText } from "./text-prompt.tsx";

export type Questions = Dialogs & Required<Pick<ExtensionUI, "askQuestions">>;

/** A longer list gets a search field. */
const LONGEST_PLAIN_LIST = 12;
const TITLE_MARGIN = 16;

/** Each dialog also closes when `retired` fires. */
export function extensionDialogs(host: DialogHost, retired: AbortSignal): Questions {
  const ending = ({ signal, timeout }: DialogOptions = {}): DialogOptions => ({
    signal: signal ? AbortSignal.any([signal, retired]) : retired,
    timeout,
  });

  /** A title may run to many lines, such as a command to approve. What the rule has no room for goes below it. */
  const heading = (title: string, message = ""): { title: string; text: string } => {
    const [first = "", ...rest] = plainText(String(title)).split("\n");
    const fits = textWidth(first) <= host.terminal.columns - TITLE_MARGIN;
    const lines = [...(fits ? [] : [first]), ...rest, plainText(String(message))];
    return { title: fits ? first : "Question", text: lines.join("\n").replace(/^\n+|\s+$/g, "") };
  };

  return {
    select(title, options, dialog) {
      const question = heading(title);
      const choices = options.map((option) => ({ value: option, label: String(option) }));
      return choices.length > LONGEST_PLAIN_LIST && question.text === ""
        ? pick(host, { ...question, items: choices }, ending(dialog))
        : choose(host, { ...question, choices }, ending(dialog));
    },
    confirm: (title, message, dialog) =>
      confirm(host, { ...heading(title, message), initial: dialog?.initial }, ending(dialog)),
    input: (title, placeholder, dialog) => askText(host, { ...heading(title), placeholder }, ending(dialog)),
    askQuestions: (questions, dialog) => askQuestions(host, questions, ending(dialog)),
    editor(title, initial) {
      const external = (text: string): Promise<string | undefined> =>
        editExternally(host.terminal, text, host.settings().externalEditor);
      return askText(host, { ...heading(title), initial, editExternally: external }, ending());
    },
  };
}
