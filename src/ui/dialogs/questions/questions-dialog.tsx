import { Box } from "ink";
import { type ReactNode, useMemo, useState } from "react";
import { renderMarkdown } from "../../../render/markdown/markdown.ts";
import { sanitize, sanitizeLine } from "../../../render/sanitize.ts";
import type { DialogOptions } from "../../../runtime/extensions/api/ui.ts";
import type { Question, Replies } from "../../../tools/ask-user/questions.ts";
import { Dialog, Gap, Line } from "../../kit/dialog.tsx";
import { useBox, useHost } from "../../kit/host.ts";
import { useList } from "../../kit/list.tsx";
import { Paragraph, ScrollPane, SHRINKS_FIRST } from "../../kit/scroll-pane.tsx";
import { emphasize, GUTTER_WIDTH } from "../../widgets/rows.ts";
import { type DialogHost, type Opened, showDialog } from "../open-dialog.ts";
import { askText } from "../text-prompt.tsx";
import { Choices, type Draft, type Row, replyOf, rowsOf } from "./choices.tsx";

const SIDE_BY_SIDE_WIDTH = 76;
const MAX_CHOICES_WIDTH = 56;
const BLANK: Draft = { row: 0, ticked: new Set(), notes: "", custom: "", chat: "" };

export async function askQuestions(
  host: DialogHost,
  questions: readonly Question[],
  options?: DialogOptions,
): Promise<Replies | undefined> {
  return questions.length === 0 ? [] : showDialog(host, QuestionsDialog, { questions, options }, options);
}

interface QuestionsProps extends Opened<Replies> {
  questions: readonly Question[];
  /** These close the dialog for a note too. */
  options?: DialogOptions;
}

function QuestionsDialog({ questions, options, host, done }: QuestionsProps): ReactNode {
  const { theme, width, height } = useHost();
  const [page, setPage] = useState(0);
  const [drafts, setDrafts] = useState(() => questions.map(() => BLANK));
  const [question, draft] = [questions[page] as Question, drafts[page] ?? BLANK];
  const list = useList(rowsOf(question), { initial: draft.row, resetKey: page });
  const { selected = "chat" } = list;
  const typing = selected === "custom" || selected === "chat";
  const several = questions.length > 1;

  const update = (change: Partial<Draft>): Draft[] => {
    const updated = drafts.with(page, { ...draft, row: list.index, ...change });
    setDrafts(updated);
    return updated;
  };
  const turn = (step: number): void => {
    update({});
    setPage((page + step + questions.length) % questions.length);
  };
  const choose = (row: Row): unknown => {
    if (typeof row === "object" && question.multiSelect) {
      return update({ ticked: draft.ticked.symmetricDifference(new Set([row])), reply: undefined });
    }
    const reply = replyOf(row, question, draft);
    if (!reply) return undefined;
    const updated = update({ reply, row: list.items.indexOf(row) });
    const open = [...updated.keys()].filter((index) => !updated[index]?.reply);
    const next = open.find((index) => index > page) ?? open[0];
    if (next !== undefined && reply.kind !== "chat") return setPage(next);
    return done(updated.map(({ reply, notes }) => (reply && notes ? { ...reply, notes } : reply)));
  };
  const chooseByNumber = (index: number): void => {
    const row = list.items[index] ?? "chat";
    list.select(index);
    if (row !== "custom" && row !== "chat") choose(row);
  };
  const editNote = async (): Promise<void> => {
    const typed = await askText(host, { title: "A note to go with your answer", initial: draft.notes }, options);
    update({ notes: typed?.trim() ?? draft.notes });
  };
  const keys = [
    { key: "tui.select.confirm", label: "choose", run: () => choose(selected) },
    question.multiSelect &&
      typeof selected === "object" && { key: "space", label: "tick", run: () => choose(selected) },
    !typing && { key: "n", label: "add a note", run: editNote },
    !typing && { key: list.items.map((_, index) => String(index + 1)), run: chooseByNumber },
    !typing && { key: ["left", "right"], run: (nth: number) => turn(nth ? 1 : -1) },
    several && { key: "tui.input.tab", label: "next question", run: () => turn(1) },
    { key: "shift+tab", run: () => turn(-1) },
  ];

  const tabs = questions.map(({ header }, index) => {
    const name = sanitizeLine(header) || String(index + 1);
    const mark = drafts[index]?.reply ? theme.fg("success", "●") : theme.fg("dim", "○");
    return `${mark} ${index === page ? emphasize(theme, name, true) : theme.fg("muted", name)}`;
  });
  const note = draft.notes ? `\n${theme.fg("muted", `Your note: ${sanitizeLine(draft.notes)}`)}` : "";
  const hasPreviews = question.options.some(({ preview }) => preview);
  const beside = hasPreviews && width >= SIDE_BY_SIDE_WIDTH;
  const choicesWidth = beside ? Math.min(MAX_CHOICES_WIDTH, Math.floor(width * 0.45)) : width;
  return (
    <Dialog title={several ? "Questions" : question.header || "Question"} keys={keys}>
      {several && height > 12 && (
        <>
          <Line indent>{tabs.join("   ")}</Line>
          <Gap />
        </>
      )}
      <Paragraph key={page}>{theme.bold(sanitize(question.question)) + note}</Paragraph>
      <Box flexDirection={beside ? "row" : "column"}>
        <Box flexDirection="column" width={choicesWidth}>
          <Choices key={page} question={question} draft={draft} list={list} onChange={update} />
        </Box>
        {hasPreviews && (
          <Box
            flexDirection="column"
            width={beside ? width - choicesWidth : width}
            flexShrink={beside ? 0 : SHRINKS_FIRST}
          >
            <Preview question={question} markdown={typeof selected === "object" ? selected.preview : undefined} />
          </Box>
        )}
      </Box>
    </Dialog>
  );
}

/** As tall as the question's tallest preview, so that the dialog holds still while the user compares them. */
function Preview({ question, markdown }: { question: Question; markdown: string | undefined }): ReactNode {
  const { theme, height } = useHost();
  const { ref, width } = useBox();
  const drawn = useMemo(
    () =>
      new Map(
        question.options.map(({ preview = "" }) => [preview, renderMarkdown(preview, width - GUTTER_WIDTH - 1, theme)]),
      ),
    [question, width, theme],
  );
  const tallest = Math.max(...drawn.values().map((rows) => rows.length));
  return (
    <Box ref={ref} flexDirection="column" height={Math.min(tallest + 1, height)}>
      <Line indent>{theme.fg("dim", markdown ? "Preview" : "")}</Line>
      <ScrollPane key={markdown} rows={drawn.get(markdown ?? "") ?? []} indent />
    </Box>
  );
}
