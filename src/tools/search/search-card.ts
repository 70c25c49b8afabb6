import { type Card, counted, pathList, stringsIn } from "../card.ts";

export const searchCard: Card = {
  isGlance: true,
  subject: (call) =>
    [stringsIn(call.args.pattern).join(), pathList(call.args.paths ?? call.args.path, call)]
      .filter(Boolean)
      .join(" in "),
  outcome({ details: { matchCount, fileCount } }) {
    const files = matchCount === 0 ? "" : counted(fileCount, "file");
    return [counted(matchCount, "match", "matches"), files].filter(Boolean).join(" in ");
  },
};
