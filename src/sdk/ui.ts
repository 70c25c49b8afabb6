// `atomic-agent/ui`: what an extension draws with. Importing it loads React and Ink.

export { highlightCode } from "../render/code/highlight.ts";
export { formatCount, formatDuration } from "../render/format.ts";
export { renderMarkdown } from "../render/markdown/markdown.ts";
export { sanitize, sanitizeLine } from "../render/sanitize.ts";
export { padEnd, sliceColumns, spread, textWidth, truncate } from "../render/text/width.ts";
export { wrap } from "../render/text/wrap.ts";
export type { TextStyle, Theme } from "../render/theme/theme.ts";
export type { ThemeToken } from "../render/theme/tokens.ts";
export { useTheme } from "../ui/extensions/views/react-host.tsx";
export { markCaret } from "../ui/screen/view.ts";
export { keyOf } from "../ui/terminal/input-parser.ts";
