import { plural } from "../../platform/plural.ts";
import { type Card, objectsIn, pathList, stringsIn } from "../card.ts";
import { parseHeader } from "../hashline/header.ts";

const ROW = /^(\d+):(.*)$/;

export const readCard: Card = {
  isGlance: true,
  subject: (call) => pathList(call.args.path ?? call.args.file_path, call),
  outcome({ output }) {
    const { numbers } = rowsIn(output);
    const [first = 1, last = 0] = [numbers[0], numbers.at(-1)];
    if (first > 1 && last - first < numbers.length) return `lines ${first}–${last}`;
    return numbers.length > 0 ? plural(numbers.length, "line") : "";
  },
  body({ output, details }, isOpen) {
    const rows = isOpen ? rowsIn(output) : undefined;
    const path = stringsIn(objectsIn(details.meta)[0]?.sourcePath).join();
    return rows?.lines.length ? { type: "source", path, ...rows, folded: 0 } : undefined;
  },
};

/** A file's lines are stored once, as the numbered rows that the model was sent. */
function rowsIn(output: string): { numbers: number[]; lines: string[]; notes: string } {
  const [header = "", ...rest] = output.split("\n");
  const rows = parseHeader(header) ? rest : [];
  const numbered = rows.map((row) => ROW.exec(row)).filter((match) => match !== null);
  return {
    numbers: numbered.map((match) => Number(match[1])),
    lines: numbered.map((match) => match[2] ?? ""),
    notes: rows.filter((row) => !ROW.test(row)).join("\n"),
  };
}
