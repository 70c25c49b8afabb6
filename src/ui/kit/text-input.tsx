import { Box } from "ink";
import { type ReactNode, useState } from "react";
import { sanitizeLine } from "../../render/sanitize.ts";
import { textWidth } from "../../render/text/width.ts";
import { TextField } from "../editor/text/text-field.ts";
import { gutter } from "../widgets/rows.ts";
import { Gap, Lines } from "./dialog.tsx";
import { useBox, useEvents, useHost, useRedraw, useTheme } from "./host.ts";

export interface TextInputProps {
  value: string;
  onChange(value: string): void;
  placeholder?: string;
  multiline?: boolean;
  /** Draws a dot for each character. */
  secret?: boolean;
  /** How tall it may grow as its text wraps. */
  maxRows?: number;
  /** False hides the caret, and leaves the keys to others. */
  active?: boolean;
  /** Before the text, in place of the prompt sign. */
  prefix?: string;
}

/** A field with the prompt editor's keys. */
export function TextInput(props: TextInputProps): ReactNode {
  const { value, onChange, placeholder = "", multiline, secret, maxRows = 1, active = true } = props;
  const host = useHost();
  const theme = useTheme();
  const box = useBox();
  const redraw = useRedraw();
  const [field] = useState(() => new TextField(host, { multiline, secret, placeholder: sanitizeLine(placeholder) }));
  if (field.text !== value) field.buffer.setText(value);
  field.focused = active;
  useEvents("field", (event) => {
    if (!active || !field.handleInput(event)) return false;
    if (field.text !== value) onChange(field.text);
    redraw();
    return true;
  });
  const { prefix = gutter(theme.fg("accent", "❯")) } = props;
  const indent = " ".repeat(textWidth(prefix));
  const { rows, hiddenAbove } = field.render(box.width - indent.length - 1, Math.min(maxRows, host.height >> 1));
  return (
    <Box ref={box.ref} flexShrink={0}>
      <Lines rows={rows.map((row, y) => (y + hiddenAbove === 0 ? prefix : indent) + row)} />
    </Box>
  );
}

/** The field above a list that it filters. */
export function SearchInput(props: Pick<TextInputProps, "value" | "onChange">): ReactNode {
  return (
    <>
      <TextInput {...props} placeholder="Type to search" prefix={gutter(useTheme().fg("dim", "❯"))} />
      <Gap />
    </>
  );
}
