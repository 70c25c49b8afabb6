import { Box } from "ink";
import { type ReactNode, useMemo, useState } from "react";
import { wrap } from "../../render/text/wrap.ts";
import { GUTTER_WIDTH } from "../widgets/rows.ts";
import { Gap, Lines } from "./dialog.tsx";
import { useBox, useHost, useKeys, useMouse, useTheme } from "./host.ts";

const WHEEL_ROWS = 3;
/** Text gives up its rows before a list does. */
export const SHRINKS_FIRST = 1_000;

/** Styled rows. An array will do; anything longer can make its rows when they are asked for. */
export interface RowSource {
  readonly length: number;
  slice(start: number, end: number): readonly ReactNode[];
}

export interface ScrollPaneProps {
  /** A function is given the pane's width, and is called again only when it or the width changes. */
  rows: RowSource | ((width: number) => RowSource);
  /** The first row in sight. Pass it with `onScroll` to move the pane yourself. */
  top?: number;
  onScroll?(top: number): void;
  /** Lines it up with a list's text. */
  indent?: boolean;
  /** False keeps it to its rows, where otherwise it fills a full screen. */
  grow?: boolean;
}

/** The page keys and the wheel scroll a box, and so do the arrows where no list or field takes them. */
export function useScrolling(box: ReturnType<typeof useBox>, page: number, scrollBy: (rows: number) => void): void {
  const by = (key: string, rows: number) => page > 0 && { key, run: () => scrollBy(rows) };
  const far = Number.MAX_SAFE_INTEGER;
  useKeys([by("tui.select.pageUp", -page), by("tui.select.pageDown", page)], "pane");
  useKeys([by("tui.select.up", -1), by("tui.select.down", 1), by("home", -far), by("end", far)], "rest");
  useMouse(box.ref, ({ action }) => {
    const scrolls = page > 0 && (action === "wheelUp" || action === "wheelDown");
    if (scrolls) scrollBy(action === "wheelUp" ? -WHEEL_ROWS : WHEEL_ROWS);
    return scrolls;
  });
}

/** Draws only the rows in sight. When some are not, its last row says so. */
export function ScrollPane({ rows, top, onScroll, indent, grow = true }: ScrollPaneProps): ReactNode {
  const theme = useTheme();
  const { keys, height: room } = useHost();
  const box = useBox();
  const [ownTop, setOwnTop] = useState(0);
  const width = Math.max(1, box.width - (indent ? GUTTER_WIDTH + 1 : 0));
  const source = useMemo(() => (typeof rows === "function" ? rows(width) : rows), [rows, width]);
  const wanted = Math.min(source.length, room);
  const height = box.height ?? wanted;
  const page = source.length > height ? Math.max(1, height - 1) : 0;
  const clamp = (row: number): number => (page ? Math.max(0, Math.min(row, source.length - page)) : 0);
  const first = clamp(top ?? ownTop);
  const end = page ? first + page : source.length;
  useScrolling(box, page, (distance) => (onScroll ?? setOwnTop)(clamp(first + distance)));
  const pageKeys = `${keys.text("tui.select.pageUp")}/${keys.text("tui.select.pageDown")}`;
  const hint = `lines ${first + 1}-${end} of ${source.length} · ${pageKeys} for the rest`;
  const position = theme.fg("warning", hint.length > width ? hint.replace(" for the rest", "") : hint);
  return (
    <Box
      ref={box.ref}
      flexDirection="column"
      height={wanted}
      minHeight={Math.min(wanted, Math.floor(room / 4))}
      flexGrow={grow ? 1 : 0}
      flexShrink={SHRINKS_FIRST}
      paddingLeft={indent ? GUTTER_WIDTH : 0}
    >
      <Lines rows={[...source.slice(first, end), ...(page ? [position] : [])].slice(0, height)} />
    </Box>
  );
}

/** Styled text above a dialog's controls: wrapped, indented, and followed by a gap. It scrolls if it must. */
export function Paragraph({ children: text, gap = true }: { children?: string; gap?: boolean }): ReactNode {
  const rows = useMemo(() => (width: number) => wrap(text ?? "", width), [text]);
  if (!text) return null;
  return (
    <>
      <ScrollPane rows={rows} indent grow={false} />
      {gap && <Gap />}
    </>
  );
}
