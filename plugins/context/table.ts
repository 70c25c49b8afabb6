import { formatCount, plural } from "atomic-agent/internal";
import { type ExtensionCommandContext, truncate } from "atomic-agent/plugin";
import { type ContextRow, costOf, isSent, rowsOf, summaryOf, totalTokens } from "./rows.ts";

const MOST_ROWS = 40;
const TITLE_COLUMNS = 70;

export function contextTable(ctx: ExtensionCommandContext): string {
  const contents = ctx.contextEditor.contents();
  const { sent = [], gone = [] } = Object.groupBy(rowsOf(contents), (row) => (isSent(row) ? "sent" : "gone"));
  const rest = sent.slice(MOST_ROWS);
  const line = (tokens: number, label: string): string => {
    const share = `${Math.round((100 * tokens) / Math.max(1, contents.tokens))}%`;
    const cost = costOf(tokens, ctx.model);
    return `${formatCount(tokens).padStart(6)} ${share.padStart(4)}${cost && `  ${cost}`}  ${label}`;
  };
  const lines = sent.slice(0, MOST_ROWS).map((row) => line(row.tokens, labelOf(row)));
  if (rest.length > 0) lines.push(line(totalTokens(rest), plural(rest.length, "smaller message")));
  if (gone.length > 0)
    lines.push("", `Not sent: ${plural(gone.length, "message")}, ${formatCount(totalTokens(gone))} tokens.`);
  return [summaryOf(contents.tokens, ctx), "", ...lines].join("\n");
}

function labelOf({ source, title, state }: ContextRow): string {
  return truncate(source ? `${source}: ${title}` : title, TITLE_COLUMNS) + (state === "pinned" ? " (pinned)" : "");
}
