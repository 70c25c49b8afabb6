import { type CompactionPreview, type ExtensionCommandContext, messageOf } from "atomic-agent/plugin";
import {
  Dialog,
  formatCount,
  Gap,
  Line,
  List,
  Paragraph,
  padEnd,
  ScrollPane,
  sanitize,
  spread,
  type Theme,
  truncate,
  useList,
  useTheme,
  wrap,
} from "atomic-agent/ui";
import { Box, useWindowSize } from "ink";
import { type ReactNode, useMemo, useState } from "react";
import { type ContextRow, costOf, isSent, rowsOf, summaryOf } from "./rows.ts";

/** From this width on, the selected item's text stands beside the list. */
const WIDE_COLUMNS = 120;
const BAR_COLUMNS = 8;
const SOURCE_COLUMNS = 9;

interface Props {
  ctx: ExtensionCommandContext;
  done(wantsCompaction?: boolean): void;
}

type Page = { kind: "list" } | { kind: "item"; row: ContextRow } | { kind: "preview"; preview: CompactionPreview };

export async function showContext(ctx: ExtensionCommandContext): Promise<void> {
  const wantsCompaction = await ctx.ui.custom<boolean | undefined>(
    (_tui, _theme, _keybindings, done) => <ContextScreen ctx={ctx} done={done} />,
    { fullscreen: true },
  );
  if (wantsCompaction) ctx.compact();
}

function ContextScreen({ ctx, done }: Props): ReactNode {
  const editor = ctx.contextEditor;
  const theme = useTheme();
  const { columns } = useWindowSize();
  const [contents, setContents] = useState(() => editor.contents());
  const [page, setPage] = useState<Page>({ kind: "list" });
  const [problem, setProblem] = useState("");
  const rows = useMemo(() => rowsOf(contents), [contents]);
  const largest = useMemo(() => rows.reduce((most, { tokens }) => Math.max(most, tokens), 1), [rows]);
  const list = useList(rows, { keyOf: ({ key }) => key });
  const { selected } = list;

  const back = { key: "tui.select.cancel", label: "back", run: () => setPage({ kind: "list" }) };
  if (page.kind === "item") {
    return (
      <Dialog title={page.row.title} aside={`${formatCount(page.row.tokens)} tokens`} keys={[back]}>
        <TextPane text={page.row.text()} />
      </Dialog>
    );
  }
  if (page.kind === "preview") {
    const { tokensBefore, tokensAfter, text } = page.preview;
    const keys = [{ key: "tui.select.confirm", label: "compact", run: () => done(true) }, back];
    return (
      <Dialog
        title="Compaction preview"
        aside={`${formatCount(tokensBefore)} → ${formatCount(tokensAfter)} tokens`}
        keys={keys}
      >
        <Paragraph>
          {theme.fg("muted", "Pinned and recent messages stay whole. The rest shrinks to about this:")}
        </Paragraph>
        <TextPane text={text} />
      </Dialog>
    );
  }

  async function attempt(work: () => void | Promise<void>): Promise<void> {
    try {
      setProblem("");
      await work();
    } catch (error) {
      setProblem(messageOf(error));
    }
  }
  const change = (action: "drop" | "pin" | "unpin") => (): Promise<void> =>
    attempt(() => {
      editor[action](selected?.entryId ?? "");
      setContents(editor.contents());
    });
  const showPreview = (): Promise<void> =>
    attempt(async () => {
      const preview = await editor.previewCompaction();
      if (preview) setPage({ kind: "preview", preview });
      else setProblem("There is nothing to compact yet.");
    });
  const state = selected?.entryId ? selected.state : undefined;
  const keys = [
    selected && { key: "tui.select.confirm", label: "view", run: () => setPage({ kind: "item", row: selected }) },
    (state === "sent" || state === "pinned") && { key: "d", label: "drop", run: change("drop") },
    state === "sent" && { key: "p", label: "pin", run: change("pin") },
    state === "pinned" && { key: "p", label: "unpin", run: change("unpin") },
    (state === "dropped" || state === "compacted") && { key: "b", label: "bring back", run: change("pin") },
    { key: "c", label: "preview compaction", run: showPreview },
  ];
  const isWide = columns >= WIDE_COLUMNS;
  return (
    <Dialog title="Context" aside={list.position} keys={keys}>
      <Line indent>{problem ? theme.fg("warning", problem) : summaryOf(contents.tokens, ctx)}</Line>
      <Gap />
      <Box flexGrow={1}>
        <Box flexDirection="column" width={isWide ? "50%" : "100%"}>
          <List list={list}>
            {(row, { selected, width }) =>
              drawRow(row, { theme, selected, width, largest, cost: costOf(row.tokens, ctx.model) })
            }
          </List>
        </Box>
        {isWide && (
          <Box flexDirection="column" width="50%">
            <TextPane key={selected?.key} text={selected?.text() ?? ""} />
          </Box>
        )}
      </Box>
    </Dialog>
  );
}

function TextPane({ text }: { text: string }): ReactNode {
  const rows = useMemo(
    () => (width: number) =>
      sanitize(text)
        .split("\n")
        .flatMap((line) => wrap(line, width)),
    [text],
  );
  return <ScrollPane rows={rows} indent />;
}

interface RowLook {
  theme: Theme;
  selected: boolean;
  width: number;
  largest: number;
  cost: string;
}

function drawRow(row: ContextRow, { theme, selected, width, largest, cost }: RowLook): string {
  const isOut = !isSent(row);
  const eighths = Math.ceil((8 * BAR_COLUMNS * row.tokens) / largest);
  const bar = padEnd("█".repeat(eighths / 8) + " ▏▎▍▌▋▊▉".charAt(eighths % 8).trim(), BAR_COLUMNS);
  const note = row.state === "sent" ? cost : row.state;
  const figures = [
    theme.fg(row.state === "pinned" ? "warning" : "dim", note),
    theme.fg(isOut ? "dim" : "text", formatCount(row.tokens).padStart(5)),
    theme.fg(isOut ? "dim" : "accent", bar),
  ].join(" ");
  const source =
    row.source && theme.fg(isOut ? "dim" : "muted", `${padEnd(truncate(row.source, SOURCE_COLUMNS), SOURCE_COLUMNS)} `);
  const title = selected ? theme.fg("accent", theme.bold(row.title)) : theme.fg(isOut ? "dim" : "text", row.title);
  return spread(source + title, figures, width);
}
