import changelog from "../../../CHANGELOG.md" with { type: "text" };
import { VERSION } from "../../platform/product.ts";
import type { App } from "./app.ts";

/** Says what has changed since the version that last ran. In a resumed session it is only mentioned. */
export function showWhatsNew({ session, transcript }: App, lastVersion: string): void {
  const isNewer = (version = ""): boolean => Bun.semver.satisfies(version, `>${lastVersion}`);
  const releases = changelog.split(/^(?=## )/m).filter((section) => isNewer(/^## (\S+)/.exec(section)?.[1]));
  if (releases.length === 0) return;
  const brief = session.settingsManager.values.collapseChangelog || session.sessionManager.totals.totalMessages > 0;
  transcript.notice("info", `Updated to ${VERSION}.${brief ? " /changelog lists the changes." : ""}`);
  if (!brief) transcript.appendMarkdown(releases.join(""));
}
