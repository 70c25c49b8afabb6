import { agentDirsToRead, projectDirsToRead, resolvePath } from "../../../platform/paths.ts";
import type { Surroundings } from "../api/extension-api.ts";
import type { Extension } from "../extension.ts";
import { importUserModule } from "../loading/user-modules.ts";
import type { HostParts } from "./create-api.ts";
import { exec } from "./exec.ts";

export function createSurroundings(extension: Extension, parts: HostParts): Surroundings {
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
    getSkills: () => resources.current.skills,
    getWorkflowPaths: () => resources.findWorkflows?.() ?? resources.current.workflowPaths,
    async importModule(path, options) {
      await provideModules();
      return importUserModule(resolvePath(path, cwd), options);
    },
    exec(command, args = [], options = {}) {
      extension.assertNotRetired();
      return exec(command, args, { ...options, cwd: resolvePath(options.cwd ?? ".", cwd) });
    },
    warn: (message) => parts.connection.warn(extension, message),
    keepAlive: (work) => parts.connection.watch(extension, "keepAlive", work),
    events: parts.bus.viewFor(extension),
  };
}
