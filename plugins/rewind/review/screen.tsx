// The full screen of /diff.

import { plural } from "atomic-agent/internal";
import { messageOf } from "atomic-agent/plugin";
import {
  Dialog,
  type KeyBindings,
  Line,
  List,
  PickerDialog,
  sanitizeLine,
  sliceColumns,
  spread,
  TextInput,
  type Theme,
  textWidth,
  useExternalEditor,
  useList,
  useTheme,
} from "atomic-agent/ui";
import { Box, useWindowSize } from "ink";
import { type ReactNode, useMemo, useState } from "react";
import type { ChangedFile, Scope } from "../change-sets.ts";
import type { Host } from "../commands.ts";
import { remarkOn } from "../report.ts";
import { layOutDiff, type ScreenRow } from "./layout.ts";
import { placeOf, Review } from "./review.ts";

const TITLES: Record<Scope, string> = { prompt: "Last prompt", session: "Session", uncommitted: "Uncommitted" };
const SCOPES = Object.keys(TITLES) as Scope[];
const SIDEBAR_FROM_COLUMNS = 120;
const SIDEBAR_WIDTH = 34;
const SIDE_BY_SIDE_FROM_WIDTH = 120;
/** What a list takes for its pointer and its margin. */
const LIST_MARGINS = 4;

export async function showReview(host: Host, scope: Scope): Promise<void> {
  const { ui } = host.ctx;
  const review = new Review(host);
  await review.load(scope);
  const send = await ui.custom<boolean>(
    (_tui, _theme, _keys, done) => <ReviewScreen host={host} review={review} done={done} />,
    { fullscreen: true },
  );
  if (review.comments.size === 0) return;
  if (send) host.pi.sendUserMessage(review.message, { deliverAs: "followUp" });
  else ui.setEditorText(`${ui.getEditorText()}\n\n${review.message}`.trim());
}

function ReviewScreen(props: { host: Host; review: Review; done(send: boolean): void }): ReactNode {
  const { host, review, done } = props;
  const theme = useTheme();
  const openEditor = useExternalEditor();
  const { columns, rows: height } = useWindowSize();
  const [status, setStatus] = useState({ text: "", busy: false });
  const [draft, setDraft] = useState<{ place: string; text: string }>();
  const [otherLayout, setOtherLayout] = useState(false);
  // Set on going back into a file, which then opens at its last hunk.
  const [enteredAtEnd, setEnteredAtEnd] = useState<string>();
  const [shown, setShown] = useState({ files: review.files, scope: review.scope, comments: new Map(review.comments) });

  const files = useList(shown.files, { keyOf: ({ path }) => path });
  const file = files.selected;
  const diff = file && review.diffOf(file);
  const sidebar = columns >= SIDEBAR_FROM_COLUMNS && file ? SIDEBAR_WIDTH : 0;
  const width = columns - sidebar - LIST_MARGINS;
  const sideBySide = width >= SIDE_BY_SIDE_FROM_WIDTH !== otherLayout && Boolean(diff?.old && diff.next);
  const { comments } = shown;
  const rows = useMemo(() => {
    if (!file || !diff) return [];
    const commentOn = (line: ScreenRow["line"]): string | undefined =>
      comments.size > 0 ? comments.get(placeOf(file.path, line)) : undefined;
    return layOutDiff(file.path, diff, { width, sideBySide, theme, commentOn });
  }, [file, diff, width, sideBySide, theme, theme.revision, comments]);
  const startOf = (nth: number): number => rows.findIndex(({ hunk, line }) => hunk === nth && line.sign !== " ");
  const hunks = diff?.hunks ?? [];
  const initial = startOf(enteredAtEnd === file?.path ? hunks.length - 1 : 0);
  const cursor = useList(rows, { initial, resetKey: `${shown.scope} ${file?.path}`, keyOf: ({ line }) => line });
  const row = cursor.selected;

  const refresh = (): void =>
    setShown({ files: review.files, scope: review.scope, comments: new Map(review.comments) });
  async function act(work: () => Promise<unknown>): Promise<void> {
    setStatus({ text: "", busy: true });
    const result = await work().catch(messageOf);
    refresh();
    setStatus({ text: typeof result === "string" ? result : "", busy: false });
  }
  function goToFile(index: number, atEnd = false): void {
    setEnteredAtEnd(atEnd ? files.items[index]?.path : undefined);
    setStatus({ ...status, text: "" });
    files.select(index);
  }
  function goToHunk(step: number): void {
    const start = startOf((row?.hunk ?? 0) + step);
    if (start >= 0) cursor.select(start);
    else if (files.items[files.index + step]) goToFile(files.index + step, step < 0);
  }
  async function findFile(): Promise<void> {
    const items = files.items.map(({ path }, value) => ({ label: path, value }));
    const index = await host.ctx.ui.custom<number>(
      (_tui, _theme, _keys, choose) => <PickerDialog title="Go to file" items={items} onChoose={choose} />,
      { fullscreen: true },
    );
    if (index !== undefined) goToFile(index);
  }
  function saveComment(): void {
    if (draft?.text.trim()) review.comments.set(draft.place, draft.text.trim());
    else if (draft) review.comments.delete(draft.place);
    refresh();
    setDraft(undefined);
  }
  const edit = (path: string): Promise<void> =>
    act(() => openEditor(host.checkpoints.tree.absolute(path), row?.line.newNumber).then(() => review.load()));
  const nextScope = (back: number): Promise<void> =>
    act(() => review.load(SCOPES[(SCOPES.indexOf(shown.scope) + 1 + back) % SCOPES.length]));
  const place = file && row && placeOf(file.path, row.line);
  const comment = (): void => setDraft(place ? { place, text: comments.get(place) ?? "" } : undefined);
  /** A key that changes something waits until the last such key has finished. */
  const idle = (run: (nth: number) => unknown) => (status.busy ? undefined : run);

  const browsing: KeyBindings = [
    file && { key: ["left", "right"], label: "file", run: (nth) => goToFile(files.index + (nth ? 1 : -1)) },
    file && { key: ["n", "p"], label: "hunk", run: (nth) => goToHunk(nth ? -1 : 1) },
    { key: ["tui.select.up", "tui.select.down"], run: (nth) => cursor.select(cursor.index + (nth ? 1 : -1)) },
    { key: ["home", "end"], run: (nth) => cursor.select(nth * rows.length) },
    file && { key: "/", label: "find", run: findFile },
    { key: "tab", label: "scope", run: idle(nextScope) },
    { key: "shift+tab", run: idle(() => nextScope(1)) },
    file && { key: "v", label: "layout", run: () => setOtherLayout(!otherLayout) },
    file && { key: "e", label: "edit", run: idle(() => edit(file.path)) },
    file && { key: "tui.select.confirm", label: "comment", run: comment },
    comments.size > 0 && { key: "s", label: "send", run: idle(() => done(true)) },
    file && { key: "r", label: "revert hunk", run: idle(() => act(() => review.revert(file, hunks[row?.hunk ?? -1]))) },
    file && { key: "shift+r", label: "revert file", run: idle(() => act(() => review.revert(file))) },
    review.reverts > 0 && { key: "u", label: "undo", run: idle(() => act(() => review.undo())) },
    { key: "q", run: () => done(false) },
  ];
  const writing: KeyBindings = [
    { key: "tui.select.confirm", label: "save", run: saveComment },
    { key: "tui.input.newLine", label: "new line" },
    { key: "tui.select.cancel", label: "cancel", run: () => setDraft(undefined) },
  ];
  const counts = [
    file && `file ${files.index + 1}/${files.items.length}`,
    comments.size > 0 && plural(comments.size, "comment"),
  ];
  const remarks = [file?.change && remarkOn(file.change), file?.omitted && `Not all shown: ${file.omitted}`];
  const heading = `${theme.bold(sanitizeLine(file?.path ?? ""))} ${theme.fg("muted", sanitizeLine(remarks.filter(Boolean).join(" ")))}`;
  const nothing = file ? "No lines to show." : `No changes here. Tab tries the next scope. ${host.checkpoints.caveat}`;
  const listRows = Math.min(files.items.length, Math.floor(height / 7));
  return (
    <Dialog
      title={`Changes · ${TITLES[shown.scope]}`}
      aside={counts.filter(Boolean).join(" · ")}
      keys={draft ? writing : browsing}
    >
      <Box flexGrow={1} flexDirection={sidebar ? "row" : "column"}>
        {(sidebar > 0 || listRows > 1) && (
          <Box
            flexDirection="column"
            flexShrink={0}
            {...(sidebar ? { width: sidebar } : { height: listRows, marginBottom: 1 })}
          >
            <List list={files} active={false}>
              {(item, { selected, width }) => fileRow(review, item, selected, width, theme)}
            </List>
          </Box>
        )}
        <Box flexDirection="column" flexGrow={1} width={columns - sidebar}>
          <Line indent>
            {spread(heading, row ? theme.fg("dim", `hunk ${row.hunk + 1}/${hunks.length}`) : "", width)}
          </Line>
          <List list={cursor} active={!draft} maxRows={1} centered empty={nothing}>
            {({ draw }, { selected }) => draw(selected)}
          </List>
        </Box>
      </Box>
      {draft && <Line indent>{theme.fg("accent", sanitizeLine(`Comment on ${draft.place.split("\n")[0]}`))}</Line>}
      {draft && (
        <TextInput value={draft.text} onChange={(text) => setDraft({ ...draft, text })} multiline maxRows={5} />
      )}
      {!draft && status.text && <Line indent>{theme.fg("warning", sanitizeLine(status.text))}</Line>}
    </Dialog>
  );
}

/** A long path loses its start, since the name says most. */
function fileRow(review: Review, file: ChangedFile, selected: boolean, width: number, theme: Theme): string {
  const { added, removed } = review.diffOf(file) ?? {};
  const counts = [
    added && theme.fg("toolDiffAdded", `+${added}`),
    removed && theme.fg("toolDiffRemoved", `−${removed}`),
  ];
  const size =
    added === undefined ? theme.fg("dim", file.change ? "binary" : "not shown") : counts.filter(Boolean).join(" ");
  const path = sanitizeLine(file.path);
  const excess = textWidth(path) + textWidth(size) + 1 - width;
  const name = excess > 0 ? `…${sliceColumns(path, excess + 1)}` : path;
  return spread(selected ? theme.bold(theme.fg("accent", name)) : theme.fg("muted", name), size, width);
}
