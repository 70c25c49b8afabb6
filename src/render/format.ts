/** `0.4s`, `12s`, `3m 05s`, `1h 02m`. */
export function formatDuration(ms: number): string {
  if (ms < 950) return `${(ms / 1000).toFixed(1)}s`;
  const seconds = Math.round(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  const pad = (value: number): string => String(value % 60).padStart(2, "0");
  if (minutes === 0) return `${seconds}s`;
  return minutes < 60 ? `${minutes}m ${pad(seconds)}s` : `${Math.floor(minutes / 60)}h ${pad(minutes)}m`;
}

/** `950`, `12.3k`, `128k`, `1.5M`. */
export function formatCount(count: number): string {
  if (count < 1000) return String(Math.round(count));
  const [value, unit] = count < 999_500 ? [count / 1000, "k"] : [count / 1_000_000, "M"];
  return `${Number(value.toFixed(value < 100 ? 1 : 0))}${unit}`;
}

/** The start of some Markdown as plain words, without its code blocks and tables. */
export function markdownGist(markdown: string): string {
  return markdown
    .slice(0, 300)
    .replace(/^```[^`]*(?:```)?|^\|.*|^ *[-*+>] |(?<!\/)\*\*(?!\/)|`/gm, "")
    .replace(/^#+ (.*)/gm, "$1:")
    .replace(/\[([^\]\n]*)\]\([^)\n]*\)/g, "$1");
}
