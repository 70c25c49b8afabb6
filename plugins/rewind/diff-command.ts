import { plural } from "atomic-agent/internal";
import { type ExtensionCommandContext, UserError } from "atomic-agent/plugin";
import type { Checkpoints } from "./checkpoints.ts";
import { describeLeftOut, diffLines, listChanges } from "./report.ts";
import { changesOf } from "./restore/span-changes.ts";
import { sameState } from "./snapshots/file-state.ts";
import type { Change } from "./snapshots/store.ts";
import { isPrompt, spansOn } from "./timeline.ts";

const MAX_DIFF_LINES = 20_000;

/** `/diff`, for the last prompt, and `/diff session`. */
export async function showDiff(checkpoints: Checkpoints, args: string, ctx: ExtensionCommandContext): Promise<void> {
  const scope = args.trim().toLowerCase();
  const whole = scope === "session" || scope === "all";
  if (!whole && scope !== "") {
    throw new UserError("Use /diff for the last prompt, or /diff session for the whole session.");
  }
  const branch = ctx.sessionManager.getBranch();
  const spans = spansOn(whole ? branch : branch.slice(Math.max(0, branch.findLastIndex(isPrompt))));
  const all = await netChanges(checkpoints, spans);
  const subject = whole ? "This session" : "The last prompt";
  if (all.length === 0) return ctx.ui.notify(`${subject} changed no files.`);

  const leftOut = all.filter(({ before, after }) => before?.kind === "left-out" || after?.kind === "left-out");
  const changes = all.filter((change) => !leftOut.includes(change));
  const summary = [
    `${subject} changed ${plural(all.length, "file")}:`,
    listChanges(checkpoints.store, changes),
    leftOut.length > 0 && describeLeftOut(leftOut.map(({ path }) => path)),
  ];
  const diff = [
    ...changes
      .values()
      .flatMap((change) => ["", ...diffLines(checkpoints.store, change)])
      .take(MAX_DIFF_LINES),
  ];
  if (diff.length === MAX_DIFF_LINES) diff.push("", `The diff is cut here, at ${MAX_DIFF_LINES} lines.`);
  const lines = [...summary.filter(Boolean).join("\n").split("\n"), ...diff];
  if (ctx.mode === "tui") await ctx.ui.custom((await import("./pager.tsx")).diffPager(lines));
  else ctx.ui.notify(lines.join("\n"));
}

/** Each file from before the first span that changed it to after the last. */
async function netChanges(checkpoints: Checkpoints, spans: readonly string[]): Promise<Change[]> {
  const net = new Map<string, Change>();
  for (const span of spans) {
    const { changes } = await changesOf(checkpoints, { span, direction: "forward" });
    for (const change of changes) {
      net.set(change.path, { ...(net.get(change.path) ?? change), after: change.after });
    }
  }
  return [...net.values()]
    .filter(({ before, after }) => !sameState(before, after))
    .sort((a, b) => (a.path < b.path ? -1 : 1));
}
