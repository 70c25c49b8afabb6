import { type Card, pathList, stringsIn } from "../card.ts";
import { parseHeader } from "../hashline/header.ts";

export const editCard: Card = {
  subject(call) {
    const { args, details } = call;
    const lines = details.paths ? [] : stringsIn(args.input).flatMap((script) => script.split("\n"));
    const named = new Set(lines.flatMap((line) => parseHeader(line)?.path ?? []));
    return pathList(details.paths ?? args.path ?? [...named], call);
  },
  body({ args, details: { diff, paths } }) {
    const [path = ""] = stringsIn(paths ?? args.path);
    return typeof diff === "string" && diff ? { type: "diff", path, diff, folded: 24 } : undefined;
  },
};
