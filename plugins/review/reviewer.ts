import { join } from "node:path";
import { runGit } from "atomic-agent/internal";
import { attachToTask, type ExtensionAPI, type ExtensionCommandContext, UserError } from "atomic-agent/plugin";

const MAX_PATCH_LENGTH = 120_000;

const INSTRUCTIONS = `Review the change below, which somebody else wrote. Read the code around it before you judge.
Report only what its author would want to fix: bugs, lost data, security holes, broken callers, and missing tests of risky code. Leave out style, praise, and faults that were there before.
Answer with a numbered list, the worst first, each item as: \`path:line\` **high|medium|low** what goes wrong, when, and the fix.
If you find nothing, say so in one line.`;

export async function runReview(pi: ExtensionAPI, base: string, ctx: ExtensionCommandContext): Promise<void> {
  const subject = base ? `the changes since ${base}` : "the uncommitted changes";
  const change = await describeChange(base, ctx);
  if (!change) return ctx.ui.notify(`There is nothing to review in ${subject}. /review <base> reviews a whole branch.`);

  const readers = pi.getAllTools().filter(({ kind, readOnly }) => readOnly && (kind === "read" || kind === "search"));
  const task = await ctx.tasks.open({ name: "review", tools: readers.map(({ name }) => name), listSkills: false });
  const [stop, finished] = [new AbortController(), new AbortController()];
  const turn = task.prompt(`${INSTRUCTIONS}\n\n${change}`, { signal: stop.signal }).finally(() => finished.abort());
  if (ctx.mode === "tui") {
    const attachment = { title: `Reviewing ${subject}`, task: () => task, record: [], signal: finished.signal };
    void attachToTask(ctx.ui, attachment).finally(() => stop.abort());
  }
  const outcome = await turn.finally(() => task.close());
  if (outcome.status === "aborted") return ctx.ui.notify("The review was stopped.");
  if (outcome.status === "failed") throw new UserError(`The review failed: ${outcome.error}`);
  const content = `A reviewer's findings on ${subject}:\n\n${outcome.text}`;
  pi.sendMessage({ customType: "review", content, display: ctx.mode === "tui" });
  if (ctx.mode !== "tui") ctx.ui.notify(outcome.text);
}

/** Empty if nothing has changed. */
async function describeChange(
  base: string,
  { cwd, maskSecrets, isPathHidden }: ExtensionCommandContext,
): Promise<string> {
  const git = async (...args: string[]): Promise<string> => {
    const { code, stdout, stderr } = await runGit(args, { cwd });
    if (code === 0) return stdout.trimEnd();
    const cause = stderr.trim().split("\n")[0] || `${base} has no history in common with HEAD`;
    throw new UserError(`/review needs a git repository with a commit, and takes a branch, tag or commit. ${cause}`);
  };
  const start = await git("merge-base", "--end-of-options", base || "HEAD", "HEAD");
  const hidden = (await git("diff", "--relative", "--no-renames", "--name-only", "-z", start, "--"))
    .split("\0")
    .filter((path) => path && isPathHidden(join(cwd, path)))
    .map((path) => `:(exclude,literal)${path}`);
  const diff = (format: string): Promise<string> =>
    git("diff", "--relative", "--no-color", "--no-ext-diff", "--no-textconv", format, start, "--", ...hidden);
  const patch = maskSecrets(await diff("--patch"));
  const untracked = await git("ls-files", "--others", "--exclude-standard");
  const rest =
    patch.length > MAX_PATCH_LENGTH &&
    `The patch is cut here. Read the rest in these files:\n${await diff("--name-only")}`;
  return [
    patch && `\`\`\`\`diff\n${patch.slice(0, MAX_PATCH_LENGTH)}\n\`\`\`\``,
    rest,
    untracked && `These files are new, so read them:\n${untracked}`.slice(0, MAX_PATCH_LENGTH),
  ]
    .filter(Boolean)
    .join("\n\n");
}
