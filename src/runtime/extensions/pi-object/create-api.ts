// The `pi` that one extension is given.

import { agentDirsToRead, projectDirsToRead, resolvePath } from "../../../platform/paths.ts";
import { type ExtensionAPI, SessionControls } from "../api/extension-api.ts";
import { checkMessageDraft } from "../content-check.ts";
import { delegateMethods } from "../delegate.ts";
import type { Extension } from "../extension.ts";
import { importUserModule } from "../loading/user-modules.ts";
import type { Registry } from "../registry.ts";
import { exec } from "./exec.ts";
import { refusals } from "./refusals.ts";
import { createRegistrations } from "./registrations.ts";

const NOT_OFFERED = refusals("registerVirtualModel unregisterVirtualModel");

export function createApi(extension: Extension, registry: Registry): ExtensionAPI {
  const { options, shared } = extension.bindings;
  const { cwd, agentDir, settings, resources, child, provideModules } = options;
  const getResourcePaths: ExtensionAPI["getResourcePaths"] = (kind) => resources.find?.(kind) ?? [];
  return {
    ...NOT_OFFERED,
    ...createRegistrations(extension, registry),
    ...delegateMethods(SessionControls, () => extension.session),

    sendMessage: (message, how) => extension.watch("sendMessage", extension.session.sendMessage(message, how)),
    sendMessages(messages, how) {
      const { session } = extension;
      const drafts = messages.map((message) => checkMessageDraft(message, how));
      const leading = session.isIdle() ? { ...how, triggerTurn: false } : how;
      for (const [index, draft] of drafts.entries()) {
        extension.watch("sendMessages", session.sendMessage(draft, index < drafts.length - 1 ? leading : how));
      }
    },
    sendUserMessage: (text, how) => extension.watch("sendUserMessage", extension.session.sendUserMessage(text, how)),

    cwd,
    agentDir,
    agentDirs: agentDirsToRead(agentDir),
    get projectDirs() {
      return settings.projectTrusted ? projectDirsToRead(cwd) : [];
    },
    child,
    shared: (kind, create) => shared.get(kind, create),
    inherited: (kind, create) => extension.bindings.callers.map((caller) => caller.shared.get(kind, create)),
    isProjectTrusted: () => settings.projectTrusted,
    getSettings: () => structuredClone({ ...settings.raw, ...settings.values }),
    getContextFiles: () => (resources.current.noContextFiles ? undefined : resources.current.contextFiles),
    getSkills: () => resources.current.skills,
    getResourcePaths,
    getWorkflowPaths: () => getResourcePaths("workflows"),
    async importModule(path, how) {
      await provideModules(agentDir);
      return importUserModule(resolvePath(path, cwd), how);
    },
    exec(command, args = [], how = {}) {
      extension.assertNotRetired();
      return exec(command, args, { ...how, cwd: resolvePath(how.cwd ?? ".", cwd) });
    },
    warn: (message) => extension.warn(message),
    keepAlive: (work) => extension.watch("keepAlive", work),
    events: {
      // A listener lasts as long as its extension, and its faults are that extension's.
      on(wanted, listener) {
        extension.assertNotRetired();
        return registry.bus.subscribe(({ channel, data }) => {
          if (channel !== wanted || extension.state === "retired") return;
          void extension.attempt(`events:${channel}`, () => listener(data));
        });
      },
      emit(channel, data) {
        extension.assertNotRetired();
        registry.bus.emit({ channel, data });
      },
    },
  };
}
