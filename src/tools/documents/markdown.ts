// The Markdown that every format is written in.

/** Formatting that changes what text means: without it, 10⁶ would read as 106. */
export type Mark = "sup" | "sub" | "strike";

export function marked(text: string, mark: Mark | undefined): string {
  if (!mark || !text.trim()) return text;
  return mark === "strike" ? `~~${text}~~` : `<${mark}>${text}</${mark}>`;
}

/** What is not part of the running text, as in `[image: Logo]`. */
export function aside(kind: string, text?: string | null): string {
  return text?.trim() ? `[${kind}: ${text.trim()}]` : `[${kind}]`;
}

export function comment(author: string | undefined, text: string): string {
  return aside(author ? `comment by ${author}` : "comment", text);
}

/** The first row is taken for the heading. */
export function markdownTable(rows: readonly (readonly string[])[]): string {
  const [heading, ...body] = rows;
  if (!heading) return "";
  const width = rows.reduce((widest, row) => Math.max(widest, row.length), 0);
  const line = (cellAt: (column: number) => string | undefined): string => {
    const cells = Array.from({ length: width }, (_, column) => (cellAt(column) ?? "").trim());
    return `| ${cells.map((cell) => cell.replaceAll("|", "\\|").replace(/[\r\n]+/g, "<br>")).join(" | ")} |`;
  };
  const rule = line(() => "-");
  return [line((column) => heading[column]), rule, ...body.map((row) => line((column) => row[column]))].join("\n");
}
