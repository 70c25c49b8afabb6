// Small functions of pi's that are one step over ours.

import { EventEmitter } from "node:events";
import { dirname, join } from "node:path";
import { CredentialStore } from "../../providers/auth/credential-store.ts";
import { loadContextFiles } from "../../runtime/resources/context-files.ts";
import { DiagnosticCollector } from "../../runtime/resources/diagnostic-collector.ts";
import { resourceRootsOf } from "../../runtime/resources/discovery/roots.ts";
import { findSkillFiles } from "../../runtime/resources/discovery/skill-files.ts";
import { manualRoot } from "../../runtime/resources/embedded-docs.ts";
import { loadSkills } from "../../runtime/resources/skills.ts";
import type { SourceInfo } from "../../runtime/resources/source-info.ts";
import { posixShell } from "../../tools/shell/shells.ts";
import { ownAgentDir } from "./folders.ts";

/** Never the folder that the binary is in: a guard lets the model read all that is below this one. */
export const getPackageDir = manualRoot;
export const getDocsPath = (): string => join(manualRoot(), "docs");
export const getExamplesPath = (): string => join(manualRoot(), "examples");

export function getShellConfig(shellPath?: string): { shell: string | undefined; args: string[] } {
  const [shell, ...args] = posixShell(shellPath)("").slice(0, -1);
  return { shell, args };
}

export function readStoredCredential(provider: string, authPath?: string): object | undefined {
  return new CredentialStore(ownAgentDir(authPath && dirname(authPath))).get(provider)?.credential;
}

export function createSyntheticSourceInfo(path: string, rest: Partial<SourceInfo> & { source: string }): SourceInfo {
  return { scope: "temporary", origin: "top-level", ...rest, path };
}

export function loadSkillsFromDir({ dir, source }: { dir: string; source: string }): object {
  const problems = new DiagnosticCollector();
  const files = findSkillFiles(dir, "top", problems).map((path) => createSyntheticSourceInfo(path, { source }));
  return { skills: loadSkills(files, problems), diagnostics: problems.diagnostics };
}

export function loadProjectContextFiles({ cwd, agentDir }: { cwd: string; agentDir?: string }): object[] {
  return loadContextFiles(resourceRootsOf(cwd, ownAgentDir(agentDir), true), new DiagnosticCollector());
}

export function createEventBus(): object {
  const bus = new EventEmitter().setMaxListeners(0);
  return {
    emit: (channel: string, data: unknown) => void bus.emit(channel, data),
    on(channel: string, listener: (data: unknown) => void) {
      bus.on(channel, listener);
      return () => void bus.off(channel, listener);
    },
    clear: () => void bus.removeAllListeners(),
  };
}
