// The update check and the version ping. Nobody asked for either, so they fail in silence.

import { envFlag, isOffline } from "../../platform/environment.ts";
import { APP_NAME, USER_AGENT, VERSION } from "../../platform/product.ts";
import { BUILD, releasesUrl, versionPingUrl } from "../../platform/release/build-info.ts";
import { ReleaseServer } from "../../platform/release/release-server.ts";
import type { SettingsManager } from "../../runtime/config/settings-manager.ts";
import { changesSince } from "./changelog.ts";

const PING_TIMEOUT_MS = 5_000;

/** For interactive launches only. Records that this version ran, and resolves with a notice if there is a newer one. */
export async function afterLaunch(settings: SettingsManager): Promise<string | undefined> {
  const [notice] = await Promise.allSettled([updateNotice(), countLaunch(settings)]);
  return notice.status === "fulfilled" ? notice.value : undefined;
}

async function updateNotice(): Promise<string | undefined> {
  const url = releasesUrl();
  if (!url || isOffline() || envFlag("SKIP_VERSION_CHECK")) return undefined;
  const latest = await new ReleaseServer(url).latestVersion();
  if (Bun.semver.order(latest, VERSION) <= 0) return undefined;
  return `Version ${latest} is available; this is ${VERSION}.${BUILD ? ` "${APP_NAME} update" installs it.` : ""}`;
}

async function countLaunch(settings: SettingsManager): Promise<void> {
  if (settings.values.lastChangelogVersion === VERSION) return;
  // Recorded first: where settings are read-only, as under Nix, every launch would otherwise count as the first.
  const previous = await recordVersion(settings);
  const isFirstLaunch = typeof previous !== "string" || changesSince(previous) !== "";
  const allowed = envFlag("TELEMETRY") ?? settings.values.enableInstallTelemetry;
  const url = versionPingUrl();
  if (url && isFirstLaunch && allowed && !isOffline()) await ping(url);
}

/** Resolves with what our own file held under the lock, so neither pi's number nor a launch beside us miscounts. */
async function recordVersion(settings: SettingsManager): Promise<unknown> {
  let previous: unknown;
  await settings.update("global", (file) => {
    previous = file.lastChangelogVersion;
    return { ...file, lastChangelogVersion: VERSION };
  });
  return previous;
}

async function ping(address: string): Promise<void> {
  const url = new URL(address);
  url.searchParams.set("version", VERSION);
  const signal = AbortSignal.timeout(PING_TIMEOUT_MS);
  const response = await fetch(url, { headers: { "user-agent": USER_AGENT }, redirect: "manual", signal });
  await response.body?.cancel();
}
