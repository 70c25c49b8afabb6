import { type Card, pathList, stringsIn } from "../card.ts";
import { parseHeader } from "../hashline/header.ts";

const PATCHED_FILE = /^\*\*\* \w+ File: (.+)/;
/** What follows a refusal's cause tells the model how to try again. */
const CAUSE = /^Nothing was changed\.\s+(.*?\.)(?: [A-Z]|$)/m;

export const editCard: Card = {
  subject(call) {
    const { args, details } = call;
    const lines = details.paths ? [] : stringsIn(args.input).flatMap((script) => script.split("\n"));
    const named = new Set(lines.flatMap((line) => parseHeader(line)?.path ?? PATCHED_FILE.exec(line)?.[1] ?? []));
    return pathList(details.paths ?? args.path ?? [...named], call);
  },
  failure({ output }, isOpen) {
    const cause = isOpen ? undefined : CAUSE.exec(output)?.[1];
    return { outcome: cause ? "nothing changed" : "", output: cause ?? output };
  },
  body({ args, details: { diff, paths } }) {
    const [path = ""] = stringsIn(paths ?? args.path);
    return typeof diff === "string" && diff ? { type: "diff", path, diff, folded: 24 } : undefined;
  },
};
