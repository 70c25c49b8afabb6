// pi's folders are for a package's own files. Sessions, settings and credentials stay in ours, even if it asks for pi's.

import { agentDirsToRead, getAgentDir, LEGACY_CONFIG_DIR_NAME } from "../../platform/paths.ts";

/** What differs for an extension that was installed for pi. */
export const PI_FOLDERS = { CONFIG_DIR_NAME: LEGACY_CONFIG_DIR_NAME, getAgentDir: piAgentDir };

function piAgentDir(): string {
  return agentDirsToRead(getAgentDir()).at(-1) ?? getAgentDir();
}

export function ownAgentDir(given: string | undefined): string {
  return given === undefined || given === piAgentDir() ? getAgentDir() : given;
}
