import readWorkbook from "read-excel-file/universal";
import { markdownTable } from "./table.ts";
import { ZipPackage } from "./zip-package.ts";

/** The library fills in every cell up to the farthest one, so a single stray value could take gigabytes. */
const MAX_GRID_CELLS = 20_000_000;

export async function toMarkdown(bytes: Uint8Array): Promise<string> {
  const workbook = new ZipPackage(bytes);
  workbook.verify();
  const sheetParts = workbook.names.filter((name) => name.includes("worksheets/"));
  if (sheetParts.some((name) => gridSize(workbook.bytes(name).toString("latin1")) > MAX_GRID_CELLS)) {
    throw new Error(`a sheet spans more than ${MAX_GRID_CELLS} cells`);
  }
  const sheets = await readWorkbook(new Blob([bytes]));
  return sheets
    .map(({ sheet, data }) => `## ${sheet}\n\n${markdownTable(data.map((row) => row.map(textOf)))}\n`)
    .join("\n");
}

function gridSize(sheetXml: string): number {
  let rows = 0;
  let columns = 0;
  for (const [, letters = "", row] of sheetXml.matchAll(/\br=["']([A-Z]*)(\d+)/g)) {
    rows = Math.max(rows, Number(row));
    columns = Math.max(
      columns,
      [...letters].reduce((number, letter) => number * 26 + Number.parseInt(letter, 36) - 9, 0),
    );
  }
  return rows * Math.max(1, columns);
}

function textOf(cell: unknown): string {
  return cell instanceof Date ? cell.toISOString().replace(/(T00:00:00)?\.000Z$/, "") : String(cell ?? "");
}
