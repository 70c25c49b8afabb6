// All that a session needs from one project and one user: settings, trust, models, resources and loaded extensions.

import { resolve } from "node:path";
import { getAgentDir } from "../platform/paths.ts";
import { ModelRuntime } from "../providers/model-runtime.ts";
import { SettingsManager } from "../runtime/config/settings-manager.ts";
import { decideTrust, type TrustPrompt } from "../runtime/config/trust.ts";
import type { HostOptions } from "../runtime/extensions/bindings.ts";
import { callingExtension } from "../runtime/extensions/current-session.ts";
import type { Frontend } from "../runtime/extensions/frontend.ts";
import { ExtensionHost } from "../runtime/extensions/host.ts";
import type { ExtensionSource } from "../runtime/extensions/source.ts";
import { filesNeedingTrust } from "../runtime/resources/files-needing-trust.ts";
import { NO_RESOURCES, type ResourceLoader, type ResourceLoaderOptions } from "../runtime/resources/resource-loader.ts";
import { inheritGuards } from "../runtime/tasks/inherited-extensions.ts";
import { bundledPlugins, DefaultResourceLoader, type PluginChoice } from "./bundled-plugins.ts";
import { lazily } from "./lazily.ts";

export interface ServicesOptions extends Pick<HostOptions, "child" | "shared" | "caller"> {
  cwd?: string;
  agentDir?: string;
  modelRuntime?: ModelRuntime;
  settingsManager?: SettingsManager;
  resourceLoader?: ResourceLoader;
  /** For the default loader, when no `resourceLoader` is given. */
  resourceLoaderOptions?: Omit<ResourceLoaderOptions, "cwd" | "agentDir" | "settingsManager">;
  /** Loaded after those that the resource loader finds. */
  extensions?: readonly ExtensionSource[];
  /** Holds extensions whose factories have already run, as pi's resource loader does it. */
  loadedHost?: ExtensionHost;
  plugins?: PluginChoice;
  /** Decides trust for this run. Otherwise an extension, the saved decision, the settings or `askTrust` does. */
  projectTrusted?: boolean;
  askTrust?: TrustPrompt;
  /** What extensions are connected to while they are asked about trust. */
  trustFrontend?: Frontend;
}

export interface AgentSessionServices {
  cwd: string;
  agentDir: string;
  modelRuntime: ModelRuntime;
  settingsManager: SettingsManager;
  resourceLoader: ResourceLoader;
  /** The project's files that were left out because it is not trusted. */
  withheld: string[];
  isChild: boolean;
  /** A host with every extension loaded. Each session, and each reload, takes one of its own. */
  takeHost(extra?: readonly ExtensionSource[]): Promise<ExtensionHost>;
}

export async function createAgentSessionServices(options: ServicesOptions = {}): Promise<AgentSessionServices> {
  const cwd = resolve(options.cwd ?? process.cwd());
  const agentDir = options.agentDir ?? getAgentDir();
  const settingsManager = options.settingsManager ?? SettingsManager.create(cwd, agentDir);
  const modelRuntime = options.modelRuntime ?? (await ModelRuntime.create({ agentDir }));
  const resourceLoader =
    options.resourceLoader ??
    new DefaultResourceLoader({ ...options.resourceLoaderOptions, cwd, agentDir, settingsManager });

  const { child, shared, caller, extensions = [], plugins, loadedHost } = options;
  const parts = { cwd, agentDir, settings: settingsManager, models: modelRuntime, resources: resourceLoader };
  const hostOptions = { ...parts, provideModules, child, shared, caller };
  // A child is given its parent's plugins, in their order.
  const bundled = child ? [] : bundledPlugins(plugins);
  // The extension that starts the session is left out: a guard that asks a session for its verdict would call itself.
  const callers = !child && caller instanceof ExtensionHost ? caller.extensions : [];
  const guards = callers.filter((each) => !each.bundled && each.path !== callingExtension.getStore()?.path);
  const sources = (host: ExtensionHost): ExtensionSource[] => [
    ...resourceLoader.current.extensions,
    ...extensions,
    ...guards.map((guard) => inheritGuards(guard, () => host.extensions)),
    ...bundled,
  ];
  if (loadedHost) loadedHost.options = hostOptions;
  let spare: ExtensionHost | undefined = loadedHost ?? new ExtensionHost(hostOptions);

  const withheld = await settleTrust(spare, sources, options);
  await spare.load(sources(spare));

  async function takeHost(extra: readonly ExtensionSource[] = []): Promise<ExtensionHost> {
    const host = spare ?? new ExtensionHost(hostOptions);
    const isReady = host === spare && extra.length === 0;
    spare = undefined;
    if (!isReady) await host.load([...extra, ...sources(host)]);
    return host;
  }
  const isChild = child !== undefined;
  return { cwd, agentDir, modelRuntime, settingsManager, resourceLoader, withheld, isChild, takeHost };
}

/** Only a user's own file needs the module table. */
export const provideModules = lazily(async () => (await import("./modules.ts")).provideModules);

/** Decides whether the project is trusted, and has the resources found accordingly. Returns what is withheld. */
async function settleTrust(
  host: ExtensionHost,
  sources: (host: ExtensionHost) => ExtensionSource[],
  { projectTrusted, resourceLoaderOptions, trustFrontend, askTrust }: ServicesOptions,
): Promise<string[]> {
  const { cwd, agentDir, settings, resources } = host.options;
  const wasTrusted = settings.projectTrusted;
  let trusted = projectTrusted ?? (wasTrusted || undefined);
  let gated: string[] = [];
  if (trusted === undefined) {
    if (resources.current === NO_RESOURCES) await resources.reload();
    const contextFiles = !resourceLoaderOptions?.noContextFiles;
    gated = filesNeedingTrust(cwd, agentDir, await host.contributions(sources(host)), { contextFiles });
    // The user's own extensions may answer, so they load before anything of the project's.
    const askExtensions: TrustPrompt = async () => {
      await host.load(resources.current.extensions);
      if (trustFrontend) host.attach(trustFrontend);
      const answer = await host.emit({ type: "project_trust", cwd });
      return answer && { trusted: answer.trusted === "yes", saveFor: answer.remember ? cwd : undefined };
    };
    trusted = await decideTrust(host.options, gated, askExtensions, askTrust);
  }
  settings.setProjectTrusted(trusted);
  if (trusted !== wasTrusted || resources.current === NO_RESOURCES) await resources.reload();
  return trusted ? [] : gated;
}
