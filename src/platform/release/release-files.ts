// The names of a release's files, shared by the build that writes them and the update that reads them.

import { APP_NAME } from "../product.ts";

export const VERSION_FILE = "version.txt";
export const CHECKSUMS_FILE = "SHA256SUMS";

export function archiveName(target: string): string {
  return `${APP_NAME}-${target}.tar.gz`;
}

export function programName(target: string): string {
  return target.startsWith("windows") ? `${APP_NAME}.exe` : APP_NAME;
}
