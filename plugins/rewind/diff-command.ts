import { plural } from "atomic-agent/internal";
import { UserError } from "atomic-agent/plugin";
import { changedFiles, type Scope } from "./change-sets.ts";
import type { Host } from "./commands.ts";
import { diffLines, listChanges, listReasons } from "./report.ts";

const MAX_DIFF_LINES = 20_000;

const SCOPES = new Map<string, Scope>([
  ["", "prompt"],
  ["session", "session"],
  ["all", "session"],
  ["uncommitted", "uncommitted"],
]);
const SUBJECTS: Record<Scope, string> = {
  prompt: "The last prompt",
  session: "This session",
  uncommitted: "Work since the last commit",
};

export async function showDiff(host: Host, args: string): Promise<void> {
  const { checkpoints, ctx } = host;
  const scope = SCOPES.get(args.toLowerCase());
  if (!scope) throw new UserError("Use /diff for the last prompt, /diff session, or /diff uncommitted.");
  if (ctx.mode === "tui") return (await import("./review/screen.tsx")).showReview(host, scope);

  const files = await changedFiles(checkpoints, scope, ctx.sessionManager.getBranch());
  if (files.length === 0) return ctx.ui.notify(`${SUBJECTS[scope]} changed no files. ${checkpoints.caveat}`.trim());

  const changes = files.flatMap(({ change }) => change ?? []);
  const omitted = new Map(files.flatMap(({ path, omitted }) => (omitted ? [[path, omitted]] : [])));
  const summary = [
    `${SUBJECTS[scope]} changed ${plural(files.length, "file")}:`,
    listChanges(checkpoints.store, changes),
    omitted.size > 0 && `Not shown:\n${listReasons(omitted)}`,
    checkpoints.caveat,
  ];
  const lines = changes.values().flatMap((change) => ["", ...diffLines(checkpoints.store, change)]);
  const diff = lines.take(MAX_DIFF_LINES).toArray();
  if (diff.length === MAX_DIFF_LINES) diff.push("", `The diff is cut here, at ${MAX_DIFF_LINES} lines.`);
  ctx.ui.notify([...summary.filter(Boolean), ...diff].join("\n"));
}
