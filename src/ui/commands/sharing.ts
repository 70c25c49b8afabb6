import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { UserError } from "../../platform/errors.ts";
import { abbreviateHome, resolvePath } from "../../platform/paths.ts";
import { APP_NAME } from "../../platform/product.ts";
import { runProcess } from "../../platform/run-process.ts";
import { sanitizeLine } from "../../render/sanitize.ts";
import type { AgentSession } from "../../runtime/agent/agent-session.ts";
import { fileArgument } from "../../runtime/resources/expand.ts";
import { exportSession } from "../../runtime/session/export/export-session.ts";
import type { App } from "../app/app.ts";
import { copyText } from "../terminal/clipboard.ts";

const SHARE_WARNING =
  "The whole session goes to your GitHub account, with every file and command output in it. " +
  "A secret gist is unlisted, but anyone who has its address can read it.";

export async function copyToClipboard(app: App, text: string, what: string): Promise<void> {
  await copyText(app.ui.terminal, text);
  app.flash(`Copied ${what}`);
}

export async function copy(app: App): Promise<void> {
  const text = app.session.getLastAssistantText();
  if (text) await copyToClipboard(app, text, "the last answer");
  else app.flash("There is no answer to copy yet");
}

export async function exportToFile({ session, ui, transcript }: App, args: string): Promise<void> {
  const path = args === "" ? undefined : resolvePath(fileArgument(args), session.cwd);
  if (path && (await ui.input.hold(Bun.file(path).exists()))) {
    const { confirm } = await ui.input.hold(import("../dialogs/choice.tsx"));
    const question = { title: "Replace this file?", text: sanitizeLine(abbreviateHome(path)), initial: false };
    if (!(await confirm(ui, question))) return;
  }
  transcript.notice("info", `Exported to ${abbreviateHome(await exportSession(session, path))}`);
}

export async function share({ session, ui, transcript }: App): Promise<void> {
  if (session.sessionManager.totals.totalMessages === 0) throw new UserError("This session has no messages yet.");
  if (!Bun.which("gh")) {
    throw new UserError("/share needs GitHub's gh program. Install it and run `gh auth login`, or use /export.");
  }
  const dialogs = Promise.all([import("../dialogs/choice.tsx"), import("../dialogs/wait-dialog.tsx")]);
  const [{ confirm }, { whileWaiting }] = await ui.input.hold(dialogs);
  if (!(await confirm(ui, { title: "Share this session?", text: SHARE_WARNING, initial: false }))) return;
  const address = await whileWaiting(ui, "Uploading the session", (signal) => createGist(session, signal));
  if (address) transcript.notice("info", `Shared at ${sanitizeLine(address)}`);
}

/** GitHub displays the Markdown itself; the HTML is there to download. */
async function createGist(session: AgentSession, signal: AbortSignal): Promise<string> {
  using directory = mkdtempDisposableSync(join(tmpdir(), `${APP_NAME}-`));
  // A gist lists its files by name, and the Markdown is to come first.
  const files = ["conversation.md", "session.html"].map((name) => join(directory.path, name));
  for (const file of files) await exportSession(session, file);
  const description = `--desc=${session.secrets.mask(session.sessionName) ?? `An ${APP_NAME} session`}`;
  const { code, stdout, stderr } = await runProcess(["gh", "gist", "create", description, ...files], { signal });
  const address = /https?:\/\/\S+/.exec(stdout)?.[0];
  if (code === 0 && address) return address;
  const cause = stderr.trim() || `it ended with code ${code}`;
  throw new UserError(`gh could not create the gist: ${cause}\nCheck \`gh auth status\`.`);
}
