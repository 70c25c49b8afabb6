import { accessSync, constants } from "node:fs";
import { dirname } from "node:path";
import { isOffline } from "../../platform/environment.ts";
import { errorCode, UserError } from "../../platform/errors.ts";
import { canonicalPath } from "../../platform/paths.ts";
import { APP_NAME, VERSION } from "../../platform/product.ts";
import { BUILD, releasesUrl } from "../../platform/release/build-info.ts";
import { downloadProgram, latestVersion } from "../../platform/release/release-server.ts";
import { replaceProgram } from "../../platform/release/replace-program.ts";
import { PRODUCT_ROOT } from "../../runtime/resources/product-root.ts";
import { say } from "./invocation.ts";

/** `update --self`. With `force`, the latest release is installed even if it is no newer. */
export async function updateSelf(force = false): Promise<void> {
  if (!BUILD) {
    throw new UserError(
      `This ${APP_NAME} runs from the package or checkout at ${PRODUCT_ROOT}. Update that with npm, bun or git, as you installed it.`,
    );
  }
  const url = releasesUrl();
  if (!url) {
    throw new UserError(
      `This ${APP_NAME} was built without a release address, so it cannot update itself. Rebuild it from newer source, or set ATOMIC_RELEASES_URL.`,
    );
  }
  requireOnline(APP_NAME);
  const latest = await latestVersion(url);
  if (!force && Bun.semver.order(latest, VERSION) <= 0) return say(`${APP_NAME} ${VERSION} is up to date.`);

  const path = canonicalPath(process.execPath);
  requireWritable(dirname(path));
  say(`Downloading ${APP_NAME} ${latest} for ${BUILD.target}...`);
  replaceProgram(path, await downloadProgram(url, latest, BUILD.target), latest);
  say(`${path} is now ${latest}; it was ${VERSION}.`);
}

export function requireOnline(subject: string): void {
  if (isOffline())
    throw new UserError(`${subject} cannot be updated offline. Drop --offline, or unset ATOMIC_OFFLINE.`);
}

/** Checked before the download, which is large. */
function requireWritable(folder: string): void {
  try {
    accessSync(folder, constants.W_OK);
  } catch (error) {
    throw new UserError(
      `${folder} cannot be written (${errorCode(error)}). Update as the user who owns it, or with the package manager that put ${APP_NAME} there.`,
    );
  }
}
