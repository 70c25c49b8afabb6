import { Box, Text } from "ink";
import type { ReactNode } from "react";
import { sanitizeLine } from "../../render/sanitize.ts";
import { isActionId } from "../keys/actions.ts";
import { formatKey } from "../keys/keybindings.ts";
import { GUTTER_WIDTH, hintRows, rule } from "../widgets/rows.ts";
import { type KeyBinding, type KeyBindings, useHost, useKeys, useTheme, useTick } from "./host.ts";

/** Below this height a dialog does without its hints, its closing rule and its gaps. */
const ROOMY_HEIGHT = 10;
const CANCEL = "tui.select.cancel";

export interface DialogProps {
  title: string;
  /** At the right of the title. */
  aside?: string;
  /** What the keys do. Those with a label are the hints. The cancel key closes the dialog, unless it is bound here. */
  keys?: KeyBindings;
  children?: ReactNode;
}

/** The frame of every dialog: a title in a rule, the body, and the keys that work in it. */
export function Dialog({ title, aside = "", keys = [], children }: DialogProps): ReactNode {
  const theme = useTheme();
  const { width, height, dialog } = useHost();
  const { deadline, fullscreen } = dialog ?? {};
  const countdown = deadline ? ` (${Math.max(0, Math.round((deadline - Date.now()) / 1000))}s)` : "";
  const bindings = keys.filter((binding) => !!binding);
  if (dialog && !bindings.some(({ key }) => [key].flat().includes(CANCEL))) {
    bindings.push({ key: CANCEL, label: `close${countdown}`, run: dialog.close });
  }
  useKeys(bindings);
  useTick(deadline && 1_000);
  const line = (text: string): string => theme.fg("borderAccent", text);
  return (
    <Box flexDirection="column" width={width} maxHeight={height} height={fullscreen ? height : undefined}>
      <Line>{rule(width, line, theme.bold(sanitizeLine(title)), theme.fg("dim", sanitizeLine(aside)))}</Line>
      <Box flexDirection="column" flexGrow={1} overflowY="hidden">
        {children}
      </Box>
      <Gap />
      {height >= ROOMY_HEIGHT && (
        <>
          <KeyHints hints={bindings} />
          <Line>{rule(width, line)}</Line>
        </>
      )}
    </Box>
  );
}

/** The labelled keys, as the user has them bound, on as few rows as hold them. */
export function KeyHints({ hints }: { hints: readonly KeyBinding[] }): ReactNode {
  const theme = useTheme();
  const { keys, width } = useHost();
  const spell = (name: string): string => (isActionId(name) ? keys.text(name) : formatKey(name));
  const spelled = hints.map(
    ({ key, label = "" }) => [label && [key].flat().map(spell).join(" ").trim(), label] as const,
  );
  return (
    <Box paddingLeft={GUTTER_WIDTH} flexShrink={0}>
      <Lines rows={hintRows(theme, spelled, width - GUTTER_WIDTH - 1)} />
    </Box>
  );
}

/** One row, which is clipped if it is too wide. `indent` lines it up with a list's text. */
export function Line({ indent, children }: { indent?: boolean; children?: ReactNode }): ReactNode {
  return (
    <Box height={1} flexShrink={0} paddingLeft={indent ? GUTTER_WIDTH : 0}>
      <Text wrap="truncate">{children}</Text>
    </Box>
  );
}

export function Lines({ rows }: { rows: readonly ReactNode[] }): ReactNode {
  return (
    <Box flexDirection="column" width="100%" flexShrink={0}>
      {rows.map((row, y) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a row is its line of the screen, and holds no state
        <Text key={y} wrap="truncate">
          {row || " "}
        </Text>
      ))}
    </Box>
  );
}

/** An empty row, where the window has one to spare. */
export function Gap(): ReactNode {
  return useHost().height >= ROOMY_HEIGHT && <Box height={1} flexShrink={0} />;
}
