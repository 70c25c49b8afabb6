import { Box } from "ink";
import type { ReactNode } from "react";
import { sanitize, sanitizeLine } from "../../../render/sanitize.ts";
import { wrap } from "../../../render/text/wrap.ts";
import {
  CHAT_LABEL,
  CUSTOM_LABEL,
  NEXT_LABEL,
  type Question,
  type QuestionOption,
  type Reply,
} from "../../../tools/ask-user/questions.ts";
import { Line, Lines } from "../../kit/dialog.tsx";
import { useTheme } from "../../kit/host.ts";
import { type ListState, useListKeys, useListMouse } from "../../kit/list.tsx";
import { TextInput } from "../../kit/text-input.tsx";
import { emphasize, GUTTER_WIDTH, pointer } from "../../widgets/rows.ts";

const FIELD_ROWS = 3;
const PLACEHOLDERS = { custom: CUSTOM_LABEL, chat: CHAT_LABEL };

export type Row = QuestionOption | "next" | "custom" | "chat";

/** What the user has done with one question. */
export interface Draft {
  reply?: Reply;
  /** The row that was selected when the user left it. */
  row: number;
  ticked: ReadonlySet<QuestionOption>;
  notes: string;
  custom: string;
  chat: string;
}

export function rowsOf({ options, multiSelect }: Question): Row[] {
  return [...options, multiSelect ? "next" : "custom", "chat"];
}

export function replyOf(row: Row, question: Question, draft: Draft): Reply | undefined {
  if (row === "next") return { kind: "multi", options: question.options.filter((option) => draft.ticked.has(option)) };
  if (row === "chat") return { kind: "chat", text: draft.chat.trim() };
  if (row === "custom") return draft.custom.trim() === "" ? undefined : { kind: "custom", text: draft.custom.trim() };
  return { kind: "option", option: row };
}

interface ChoicesProps {
  question: Question;
  draft: Draft;
  list: ListState<Row>;
  onChange(change: Partial<Draft>): void;
}

/** Where all does not fit, only the selected option is described; where that does not either, the rows scroll. */
export function Choices({ question, draft, list, onChange }: ChoicesProps): ReactNode {
  const theme = useTheme();
  const { items, box } = list;
  const room = box.width - 2 * GUTTER_WIDTH - 1;
  const linesOf = (row: Row, described: boolean): string[] => {
    const selected = row === list.selected;
    if (row === "next") return [emphasize(theme, NEXT_LABEL, selected)];
    if (typeof row === "string") return wrap(draft[row], room - 1).slice(0, FIELD_ROWS);
    const chosen = draft.ticked.has(row) || (draft.reply?.kind === "option" && draft.reply.option === row);
    const name = emphasize(theme, sanitizeLine(row.label), selected);
    const checkbox = chosen ? theme.fg("success", "■ ") : theme.fg("dim", "□ ");
    const label = question.multiSelect ? checkbox + name : name + (chosen ? theme.fg("success", " ✓") : "");
    const description = row.description && (described || selected) ? theme.fg("muted", sanitize(row.description)) : "";
    return wrap(description ? `${label}\n${description}` : label, room);
  };
  const wanted = items.flatMap((row) => linesOf(row, true)).length;
  const height = box.height ?? wanted;
  const lines = items.map((row) => linesOf(row, wanted <= height));
  /** For each line, the index of its row. */
  const owners = lines.flatMap((each, index) => each.map(() => index));
  const top = Math.max(0, Math.min(owners.indexOf(list.index), owners.length - height));
  useListKeys(list);
  useListMouse(list, (y) => owners[top + y]);
  return (
    <Box ref={box.ref} flexDirection="column" height={wanted} minHeight={1} overflowY="hidden" contentOffsetY={top}>
      {items.map((row, index) => (
        <Box key={String(index)} flexShrink={0}>
          <Box width={2 * GUTTER_WIDTH} flexShrink={0}>
            <Line>{pointer(theme, index === list.index) + theme.fg("dim", `${index + 1}.`)}</Line>
          </Box>
          <Box flexDirection="column" width={room + 1}>
            {row === "custom" || row === "chat" ? (
              <TextInput
                value={draft[row]}
                onChange={(text) => onChange({ [row]: text })}
                placeholder={PLACEHOLDERS[row]}
                maxRows={FIELD_ROWS}
                active={index === list.index}
                prefix=""
              />
            ) : (
              <Lines rows={lines[index] ?? []} />
            )}
          </Box>
        </Box>
      ))}
    </Box>
  );
}
