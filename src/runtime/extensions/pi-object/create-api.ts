// The `pi` that one extension is given.

import { agentDirsToRead, projectDirsToRead, resolvePath } from "../../../platform/paths.ts";
import type { ExtensionAPI, ExtensionEnvironment, SessionControls } from "../api/extension-api.ts";
import { checkMessageDraft } from "../content-check.ts";
import { delegateMethods, extend } from "../delegate.ts";
import type { Extension } from "../extension.ts";
import { type ExtensionSession, PI_METHODS } from "../extension-session.ts";
import { importUserModule } from "../loading/user-modules.ts";
import type { ActiveExtension } from "../registry.ts";
import { exec } from "./exec.ts";
import type { HostParts } from "./host-parts.ts";
import { refusals } from "./refusals.ts";
import { createRegistrations } from "./registrations.ts";

const NOT_OFFERED = refusals("registerVirtualModel unregisterVirtualModel");

export function createApi(owner: ActiveExtension, parts: HostParts): ExtensionAPI {
  const { extension } = owner;
  const methods = {
    ...NOT_OFFERED,
    ...createRegistrations(owner, parts),
    ...createSessionControls(extension, parts),
  };
  return extend(createEnvironment(extension, parts), methods);
}

function createSessionControls(extension: Extension, { bindings }: HostParts): SessionControls {
  const session = (): ExtensionSession => bindings.sessionFor(extension);
  const deliver = (name: string, delivery: Promise<void>): void => bindings.watch(extension, name, delivery);
  return {
    ...delegateMethods(session, PI_METHODS),
    sendMessage: (message, how) => deliver("sendMessage", session().sendMessage(message, how)),
    sendMessages(messages, how) {
      const drafts = messages.map((message) => checkMessageDraft(message, how));
      const leading = session().isIdle() ? { ...how, triggerTurn: false } : how;
      for (const [index, draft] of drafts.entries()) {
        deliver("sendMessages", session().sendMessage(draft, index < drafts.length - 1 ? leading : how));
      }
    },
    sendUserMessage: (content, how) => deliver("sendUserMessage", session().sendUserMessage(content, how)),
  };
}

function createEnvironment(extension: Extension, parts: HostParts): ExtensionEnvironment {
  const { cwd, agentDir, settings, resources, child, provideModules } = parts.options;
  return {
    cwd,
    agentDir,
    agentDirs: agentDirsToRead(agentDir),
    get projectDirs() {
      return settings.projectTrusted ? projectDirsToRead(cwd) : [];
    },
    child,
    shared: (kind, create) => parts.shared.get(kind, create),
    isProjectTrusted: () => settings.projectTrusted,
    getSettings: () => structuredClone({ ...settings.raw, ...settings.values }),
    getContextFiles: () => (resources.current.noContextFiles ? undefined : resources.current.contextFiles),
    getSkills: () => resources.current.skills,
    getWorkflowPaths: () => resources.findWorkflows?.() ?? resources.current.workflowPaths,
    async importModule(path, options) {
      await provideModules(agentDir);
      return importUserModule(resolvePath(path, cwd), options);
    },
    exec(command, args = [], options = {}) {
      extension.assertNotRetired();
      return exec(command, args, { ...options, cwd: resolvePath(options.cwd ?? ".", cwd) });
    },
    warn: (message) => parts.bindings.warn(extension, message),
    keepAlive: (work) => parts.bindings.watch(extension, "keepAlive", work),
    events: parts.bus.viewFor(extension),
  };
}
