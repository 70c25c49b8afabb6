import { plural } from "../../platform/plural.ts";
import { type Card, type CardCall, pathList, stringsIn } from "../card.ts";
import { splitLines } from "../output/truncate.ts";

const linesOf = ({ args }: CardCall): string[] => splitLines(stringsIn(args.content).join());
const pathOf = ({ args }: CardCall): unknown => args.path ?? args.file_path;

export const writeCard: Card = {
  subject: (call) => pathList(pathOf(call), call),
  outcome: (call) => plural(linesOf(call).length, "line"),
  body(call) {
    const lines = linesOf(call);
    const numbers = lines.map((_, index) => index + 1);
    return { type: "source", path: stringsIn(pathOf(call)).join(), lines, numbers, folded: 8 };
  },
};
