import { type ReactNode, useState } from "react";
import { messageOf } from "../../platform/errors.ts";
import { sanitize } from "../../render/sanitize.ts";
import type { DialogOptions } from "../../runtime/extensions/api/ui.ts";
import { Dialog } from "../kit/dialog.tsx";
import { useHost } from "../kit/host.ts";
import { Paragraph } from "../kit/scroll-pane.tsx";
import { TextInput } from "../kit/text-input.tsx";
import { type DialogHost, openDialog } from "./open-dialog.ts";

const SINGLE_LINE_ROWS = 3;

export interface TextPrompt {
  title: string;
  /** Above the field. It is shown as it is, so sanitise what is not ours. */
  text?: string;
  placeholder?: string;
  initial?: string;
  /** Makes it a multi-line editor, whose text can also be handed to an external one. */
  editExternally?(text: string): Promise<string | undefined>;
}

export function askText(host: DialogHost, prompt: TextPrompt, options?: DialogOptions): Promise<string | undefined> {
  return openDialog<string>(host, (done) => <TextDialog {...prompt} onSubmit={done} />, options);
}

function TextDialog(props: TextPrompt & { onSubmit(text: string): void }): ReactNode {
  const { title, text, placeholder, initial = "", editExternally, onSubmit } = props;
  const { theme, settings } = useHost();
  const [value, setValue] = useState(initial);
  const [problem, setProblem] = useState("");
  const editOutside = (): unknown =>
    editExternally?.(value).then(
      (edited) => setValue(edited ?? value),
      (error) => setProblem(theme.fg("error", sanitize(messageOf(error)))),
    );
  const keys = [
    { key: "tui.select.confirm", label: "accept", run: () => onSubmit(value) },
    editExternally && { key: "tui.input.newLine", label: "new line" },
    editExternally && { key: "app.editor.external", label: "external editor", run: editOutside },
  ];
  return (
    <Dialog title={title} keys={keys}>
      <Paragraph>{problem || text}</Paragraph>
      <TextInput
        value={value}
        onChange={setValue}
        placeholder={placeholder}
        multiline={editExternally !== undefined}
        maxRows={editExternally ? settings().editorMaxHeight : SINGLE_LINE_ROWS}
      />
    </Dialog>
  );
}
