import { Box, Text } from "ink";
import type { ReactNode } from "react";
import { sanitizeLine } from "../../render/sanitize.ts";
import type { Theme } from "../../render/theme/theme.ts";
import { GUTTER_WIDTH, type Hint, hintRows, rule } from "../widgets/rows.ts";

export interface Size {
  width: number;
  height: number;
}

export const TITLE_ROWS = 1;
/** The empty row above the hints, and the closing rule. */
const CLOSING_ROWS = 2;
/** Below this height a dialog does without its hints and its closing rule. */
const ROOMY_HEIGHT = 10;

interface PanelProps {
  theme: Theme;
  size: Size;
  content: { title: string; aside?: string; body(size: Size): ReactNode };
  hints: readonly Hint[];
}

/** The frame of every dialog: a title in a rule, the body, and the keys that work in it. */
export function Panel({ theme, size: { width, height }, content, hints }: PanelProps): ReactNode {
  const line = (text: string): string => theme.fg("borderAccent", text);
  const roomy = height >= ROOMY_HEIGHT;
  const help = roomy ? hintRows(theme, hints, width - GUTTER_WIDTH - 1) : [];
  const body = content.body({
    width,
    height: Math.max(1, height - TITLE_ROWS - (roomy ? help.length + CLOSING_ROWS : 0)),
  });
  const title = theme.bold(sanitizeLine(content.title));
  return (
    <Box flexDirection="column" width={width}>
      <Rows rows={[rule(width, line, title, theme.fg("dim", content.aside ?? ""))]} />
      {body}
      {roomy && (
        <>
          <Box marginTop={1} paddingLeft={GUTTER_WIDTH}>
            <Rows rows={help} />
          </Box>
          <Rows rows={[rule(width, line)]} />
        </>
      )}
    </Box>
  );
}

/** Rows that are already styled. One that is too wide is clipped. */
export function Rows({ rows }: { rows: readonly string[] }): ReactNode {
  return (
    <Box flexDirection="column" width="100%">
      {rows.map((row, line) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a row is its line of the screen, and holds no state
        <Text key={line} wrap="truncate">
          {row || " "}
        </Text>
      ))}
    </Box>
  );
}
