// What follows a launch: the news of an update, the check for the next one, and the version ping.

import changelog from "../../../CHANGELOG.md" with { type: "text" };
import { envFlag, isOffline } from "../../platform/environment.ts";
import { APP_NAME, USER_AGENT, VERSION } from "../../platform/product.ts";
import { BUILD, releasesUrl, versionPingUrl } from "../../platform/release/build-info.ts";
import { latestVersion } from "../../platform/release/release-server.ts";
import type { SettingsManager } from "../../runtime/config/settings-manager.ts";
import { unimportedPiConfig } from "../../runtime/config/unimported-pi-config.ts";
import type { App } from "./app.ts";

const PING_TIMEOUT_MS = 5_000;

/** Says what has changed since the version that last ran. In a resumed session it is only mentioned. */
export function showWhatsNew({ session, transcript }: App, lastVersion: string): void {
  const changes = changesSince(lastVersion);
  if (!changes) return;
  const brief = session.settingsManager.values.collapseChangelog || session.sessionManager.totals.totalMessages > 0;
  transcript.notice("info", `Updated to ${VERSION}.${brief ? " /changelog lists the changes." : ""}`);
  if (!brief) transcript.appendMarkdown(changes);
}

/** The changelog's sections for the releases after `version`, as Markdown; empty if there are none. */
function changesSince(version: string): string {
  const sections = changelog.split(/^(?=## )/m);
  return sections.filter((text) => Bun.semver.satisfies(/^## (\S+)/.exec(text)?.[1] ?? "", `>${version}`)).join("");
}

export async function runBackgroundTasks({ session, transcript, configuration }: App): Promise<void> {
  const { agentDir, settingsManager, modelRuntime } = session;
  const own = settingsManager.layers.find(({ directory }) => directory === agentDir);
  if (own?.raw.lastChangelogVersion === undefined) configuration.report(unimportedPiConfig(agentDir, modelRuntime));
  const announced = afterLaunch(settingsManager).then((notice) => notice && transcript.notice("info", notice));
  await Promise.all([announced, modelRuntime.refresh()]);
}

/** Records that this version ran, and gives a notice if there is a newer one. Nobody asked, so it fails in silence. */
export async function afterLaunch(settings: SettingsManager): Promise<string | undefined> {
  const [notice] = await Promise.allSettled([updateNotice(), countLaunch(settings)]);
  return notice.status === "fulfilled" ? notice.value : undefined;
}

async function updateNotice(): Promise<string | undefined> {
  const url = releasesUrl();
  if (!url || isOffline() || envFlag("SKIP_VERSION_CHECK")) return undefined;
  const latest = await latestVersion(url);
  if (Bun.semver.order(latest, VERSION) <= 0) return undefined;
  return `Version ${latest} is available; this is ${VERSION}.${BUILD ? ` "${APP_NAME} update" installs it.` : ""}`;
}

async function countLaunch(settings: SettingsManager): Promise<void> {
  if (settings.values.lastChangelogVersion === VERSION) return;
  // Recorded first: where settings are read-only, as under Nix, every launch would otherwise count as the first.
  // What our own file held is read under the lock, so that neither pi's number nor a launch beside us miscounts.
  let previous: unknown;
  await settings.update("global", (file) => {
    previous = file.lastChangelogVersion;
    return { ...file, lastChangelogVersion: VERSION };
  });
  const isFirstLaunch = typeof previous !== "string" || changesSince(previous) !== "";
  const allowed = envFlag("TELEMETRY") ?? settings.values.enableInstallTelemetry;
  const url = URL.parse(versionPingUrl() ?? "");
  if (!url || !isFirstLaunch || !allowed || isOffline()) return;
  url.searchParams.set("version", VERSION);
  const signal = AbortSignal.timeout(PING_TIMEOUT_MS);
  const response = await fetch(url, { headers: { "user-agent": USER_AGENT }, redirect: "manual", signal });
  await response.body?.cancel();
}
