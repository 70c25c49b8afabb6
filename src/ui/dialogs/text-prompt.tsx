import { type ReactNode, useState } from "react";
import { messageOf } from "../../platform/errors.ts";
import { sanitize } from "../../render/sanitize.ts";
import type { DialogOptions } from "../../runtime/extensions/api/ui.ts";
import { editExternally } from "../editor/external-editor.ts";
import { Dialog } from "../kit/dialog.tsx";
import { Paragraph } from "../kit/scroll-pane.tsx";
import { TextInput } from "../kit/text-input.tsx";
import { type DialogHost, type Opened, showDialog } from "./open-dialog.ts";

const SINGLE_LINE_ROWS = 3;

interface TextPrompt {
  title: string;
  /** Above the field. It is shown as it is, so sanitise what is not ours. */
  text?: string;
  placeholder?: string;
  initial?: string;
  /** Its text can then also be handed to an external editor. */
  multiline?: boolean;
}

export function askText(host: DialogHost, prompt: TextPrompt, options?: DialogOptions): Promise<string | undefined> {
  return showDialog(host, TextDialog, prompt, options);
}

function TextDialog({ title, text, initial = "", host, done, ...field }: TextPrompt & Opened<string>): ReactNode {
  const { theme, settings, terminal } = host;
  const [value, setValue] = useState(initial);
  const [problem, setProblem] = useState("");
  const editOutside = (): unknown =>
    editExternally(terminal, value, settings().externalEditor).then(
      (edited) => setValue(edited ?? value),
      (error) => setProblem(theme.fg("error", sanitize(messageOf(error)))),
    );
  const keys = [
    { key: "tui.select.confirm", label: "accept", run: () => done(value) },
    field.multiline && { key: "tui.input.newLine", label: "new line" },
    field.multiline && { key: "app.editor.external", label: "external editor", run: editOutside },
  ];
  const maxRows = field.multiline ? settings().editorMaxHeight : SINGLE_LINE_ROWS;
  return (
    <Dialog title={title} keys={keys}>
      <Paragraph>{problem || text}</Paragraph>
      <TextInput {...field} value={value} onChange={setValue} maxRows={maxRows} />
    </Dialog>
  );
}
