import { UserError } from "../../platform/errors.ts";
import { abbreviateHome } from "../../platform/paths.ts";
import { sanitizeLine } from "../../render/sanitize.ts";
import { MissingCwdError } from "../../runtime/agent/session-runtime.ts";
import type { Cancellable } from "../../runtime/extensions/api/context.ts";
import { fileArgument } from "../../runtime/resources/expand.ts";
import type { App } from "../app/app.ts";

/** False if an extension refused the change, or the session asked for is the open one. */
export async function replaceSession(app: App, replace: () => Promise<Cancellable>, outcome: string): Promise<boolean> {
  const previous = app.session;
  await app.changeSession(replace);
  if (app.session === previous) return false;
  app.flash(outcome);
  return true;
}

export async function startNew(app: App): Promise<void> {
  await replaceSession(app, () => app.runtime.newSession(), "Started a new session");
}

export async function clone(app: App): Promise<void> {
  await replaceSession(app, () => app.runtime.clone(), "You are now in a copy; use /resume to open the original");
}

export async function importSession(app: App, args: string): Promise<void> {
  if (args === "") throw new UserError("Name the file, as in /import session.jsonl.");
  await replaceSession(app, () => app.runtime.importFromJsonl(fileArgument(args)), "Imported the session");
}

export async function resume(app: App, args: string): Promise<void> {
  const reference = fileArgument(args) || (await pickSessionFile(app));
  if (!reference) return;
  const open = (cwdOverride?: string): Promise<boolean> =>
    replaceSession(app, () => app.runtime.switchSession(reference, { cwdOverride }), "Resumed the session");
  try {
    await open();
  } catch (error) {
    if (!(error instanceof MissingCwdError)) throw error;
    const { confirm } = await import("../dialogs/choice.tsx");
    const [gone, here] = [error.cwd, app.session.cwd].map((path) => sanitizeLine(abbreviateHome(path)));
    const text = `It was started in ${gone}.\nContinue it in ${here}?`;
    if (await confirm(app.ui, { title: "The session's folder no longer exists", text })) await open(app.session.cwd);
  }
}

async function pickSessionFile({ ui, runtime, session }: App): Promise<string | undefined> {
  const { pickSession } = await ui.input.hold(import("../dialogs/sessions/sessions-dialog.tsx"));
  return pickSession(ui, { store: runtime.store, current: session });
}

export async function rename({ session, ui }: App, args: string): Promise<void> {
  const ask = async (): Promise<string | undefined> => {
    const { askText } = await ui.input.hold(import("../dialogs/text-prompt.tsx"));
    return askText(ui, { title: "Name this session", initial: session.sessionName });
  };
  const name = args || (await ask());
  if (name !== undefined) session.setSessionName(name.replace(/\s+/g, " ").trim());
}

export async function compact({ session }: App, focus: string): Promise<void> {
  let reported = false;
  const unsubscribe = session.subscribe(({ type }) => {
    reported ||= type === "compaction_end";
  });
  try {
    await session.compact(focus);
  } catch (error) {
    // The transcript has already shown a failure that came as an event.
    if (!reported) throw error;
  } finally {
    unsubscribe();
  }
}
