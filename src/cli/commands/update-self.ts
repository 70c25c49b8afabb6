import { accessSync, constants } from "node:fs";
import { dirname } from "node:path";
import { isOffline } from "../../platform/environment.ts";
import { errorCode, UserError } from "../../platform/errors.ts";
import { canonicalPath } from "../../platform/paths.ts";
import { APP_NAME, VERSION } from "../../platform/product.ts";
import { BUILD, releasesUrl } from "../../platform/release/build-info.ts";
import { ReleaseServer } from "../../platform/release/release-server.ts";
import { replaceProgram } from "../../platform/release/replace-program.ts";
import { SettingsManager } from "../../runtime/config/settings-manager.ts";
import { PRODUCT_ROOT } from "../../runtime/resources/product-root.ts";
import { applyProxy } from "../process.ts";

/** `update --self`. With `force`, the latest release is installed even if it is no newer. */
export async function updateSelf({ force }: { force: boolean }): Promise<number> {
  if (!BUILD) {
    throw new UserError(
      `This ${APP_NAME} runs from the package or checkout at ${PRODUCT_ROOT}. Update that with npm, bun or git, as you installed it.`,
    );
  }
  const server = releaseServer();
  applyProxy(SettingsManager.create().values.httpProxy);
  const latest = await server.latestVersion();
  if (!force && Bun.semver.order(latest, VERSION) <= 0) {
    process.stdout.write(`${APP_NAME} ${VERSION} is up to date.\n`);
    return 0;
  }

  const path = canonicalPath(process.execPath);
  requireWritable(dirname(path));
  process.stdout.write(`Downloading ${APP_NAME} ${latest} for ${BUILD.target}...\n`);
  replaceProgram(path, await server.program(latest, BUILD.target), latest);
  process.stdout.write(`${path} is now ${latest}; it was ${VERSION}.\n`);
  return 0;
}

function releaseServer(): ReleaseServer {
  const url = releasesUrl();
  if (!url) {
    throw new UserError(
      `This ${APP_NAME} was built without a release address, so it cannot update itself. Rebuild it from newer source, or set ATOMIC_RELEASES_URL.`,
    );
  }
  if (isOffline())
    throw new UserError(`${APP_NAME} cannot be updated offline. Drop --offline, or unset ATOMIC_OFFLINE.`);
  return new ReleaseServer(url);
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
