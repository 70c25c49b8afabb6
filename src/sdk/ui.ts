// `atomic-agent/ui`: what an extension draws with. Importing it loads React and Ink.

export { diffPainter, parseDiff, renderDiff } from "../render/code/diff.ts";
export { highlightCode, highlightOnDemand } from "../render/code/highlight.ts";
export { formatCount, formatDuration } from "../render/format.ts";
export { renderMarkdown } from "../render/markdown/markdown.ts";
export { plainText, revealControls, sanitize, sanitizeLine } from "../render/sanitize.ts";
export { padEnd, sliceColumns, spread, textWidth, truncate } from "../render/text/width.ts";
export { wrap } from "../render/text/wrap.ts";
export type { TextStyle, Theme } from "../render/theme/theme.ts";
export type { ThemeToken } from "../render/theme/tokens.ts";
export { type Choice, ChoiceDialog, PickerDialog, type PickerItem } from "../ui/dialogs/choice.tsx";
export { ConversationPane } from "../ui/kit/conversation-pane.tsx";
export { Dialog, Gap, KeyHints, Line } from "../ui/kit/dialog.tsx";
export { type KeyBinding, type KeyBindings, useExternalEditor, useKeys, useTheme, useTick } from "../ui/kit/host.ts";
export { List, type ListState, Menu, useList } from "../ui/kit/list.tsx";
export { Paragraph, type RowSource, ScrollPane } from "../ui/kit/scroll-pane.tsx";
export { SearchInput, TextInput } from "../ui/kit/text-input.tsx";
export { markCaret } from "../ui/screen/view.ts";
export { keyOf } from "../ui/terminal/input-parser.ts";
export type { MenuItem } from "../ui/widgets/rows.ts";
