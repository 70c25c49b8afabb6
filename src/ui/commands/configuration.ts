import { UserError } from "../../platform/errors.ts";
import { abbreviateHome } from "../../platform/paths.ts";
import { mayReload } from "../../runtime/agent/builtin-commands.ts";
import { TrustStore } from "../../runtime/config/trust.ts";
import { filesNeedingTrust } from "../../runtime/resources/files-needing-trust.ts";
import type { App } from "../app/app.ts";

export async function openSettings({ ui, session }: App): Promise<void> {
  const { editSettings } = await ui.input.hold(import("../dialogs/settings/settings-dialog.tsx"));
  await editSettings(ui, session.settingsManager, ui.themes.names());
}

export async function reload(app: App): Promise<void> {
  if (!(await mayReload(app.session))) return;
  await app.reload();
  app.transcript.notice("info", "Reloaded settings, keys, extensions, skills, prompts, themes and context files.");
}

export async function trust(app: App): Promise<void> {
  const { ui, session, transcript } = app;
  const { cwd, agentDir, settingsManager } = session;
  if (!session.isIdle) throw new UserError("The agent is working. Wait for it, or stop it, and then run /trust again.");
  const { askTrust } = await ui.input.hold(import("../dialogs/trust-prompt.ts"));
  const store = new TrustStore(agentDir);
  const standing = settingsManager.projectTrusted ? "is trusted now" : "is not trusted now";
  const gated = filesNeedingTrust(cwd, agentDir, await session.extensionHost.contributions());
  const answer = await askTrust(ui, cwd, gated, standing);
  if (!answer) return;
  const changes = answer.trusted !== settingsManager.projectTrusted;
  if (changes && !(await mayReload(session))) return transcript.notice("warning", "The trust setting was not changed.");

  // The nearest saved decision wins, so the project's own must not outlive a new answer.
  if (answer.saveFor !== cwd) await store.save(cwd, undefined);
  if (answer.saveFor !== undefined) await store.save(answer.saveFor, answer.trusted);
  if (changes) {
    settingsManager.setProjectTrusted(answer.trusted);
    await app.reload();
  }
  const verdict = `${abbreviateHome(answer.saveFor ?? cwd)} is ${answer.trusted ? "trusted" : "not trusted"}`;
  transcript.notice("info", `${verdict} ${answer.saveFor === undefined ? "for this run" : "from now on"}.`);
}
