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
