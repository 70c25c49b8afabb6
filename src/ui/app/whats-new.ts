import { VERSION } from "../../platform/product.ts";
import { changesSince } from "../../runtime/updates/changelog.ts";
import type { App } from "./app.ts";

/** Says what has changed since the version that last ran. In a resumed session it is only mentioned. */
export function showWhatsNew({ session, transcript }: App, lastVersion: string): void {
  const changes = changesSince(lastVersion);
  if (!changes) return;
  const brief = session.settingsManager.values.collapseChangelog || session.sessionManager.totals.totalMessages > 0;
  transcript.notice("info", `Updated to ${VERSION}.${brief ? " /changelog lists the changes." : ""}`);
  if (!brief) transcript.appendMarkdown(changes);
}
