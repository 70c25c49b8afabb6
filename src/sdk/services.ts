// All that a session needs from one project and one user: settings, trust, models, resources and loaded extensions.

import { resolve } from "node:path";
import { getAgentDir } from "../platform/paths.ts";
import { ModelRuntime } from "../providers/model-runtime.ts";
import { SettingsManager } from "../runtime/config/settings-manager.ts";
import { decideTrust, type TrustPrompt, TrustStore } from "../runtime/config/trust.ts";
import type { HostOptions } from "../runtime/extensions/bindings.ts";
import type { Frontend } from "../runtime/extensions/frontend.ts";
import { ExtensionHost } from "../runtime/extensions/host.ts";
import type { ExtensionSource } from "../runtime/extensions/source.ts";
import { filesNeedingTrust } from "../runtime/resources/files-needing-trust.ts";
import {
  DefaultResourceLoader,
  NO_RESOURCES,
  type ResourceLoader,
  type ResourceLoaderOptions,
} from "../runtime/resources/resource-loader.ts";
import { bundledPlugins, type PluginChoice } from "./bundled-plugins.ts";
import { lazily } from "./lazily.ts";

export interface ServicesOptions extends Pick<HostOptions, "child" | "shared"> {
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

  const { child, shared, extensions = [], plugins } = options;
  const hostOptions = { cwd, agentDir, settings: settingsManager, models: modelRuntime, resources: resourceLoader };
  const newHost = (): ExtensionHost => new ExtensionHost({ ...hostOptions, provideModules, child, shared });
  // A child is given its parent's plugins, in their order.
  const bundled = child ? [] : bundledPlugins(plugins);
  let spare: ExtensionHost | undefined = options.loadedHost?.adopt({ ...hostOptions, provideModules }) ?? newHost();

  const withheld = await settleTrust({ cwd, agentDir, settingsManager, resourceLoader, host: spare }, options);
  await spare.load([...resourceLoader.current.extensions, ...extensions, ...bundled]);

  async function takeHost(extra: readonly ExtensionSource[] = []): Promise<ExtensionHost> {
    const ready = spare;
    spare = undefined;
    if (ready && extra.length === 0) return ready;
    const host = ready ?? newHost();
    await host.load([...extra, ...resourceLoader.current.extensions, ...extensions, ...bundled]);
    return host;
  }
  return {
    cwd,
    agentDir,
    modelRuntime,
    settingsManager,
    resourceLoader,
    withheld,
    isChild: child !== undefined,
    takeHost,
  };
}

/** Only a user's own file needs the module table. */
export const provideModules = lazily(async () => (await import("./modules.ts")).provideModules);

type TrustSubjects = Pick<AgentSessionServices, "cwd" | "agentDir" | "settingsManager" | "resourceLoader"> & {
  host: ExtensionHost;
};

/** Decides whether the project is trusted, and has the resources found accordingly. Returns what is withheld. */
async function settleTrust(subjects: TrustSubjects, options: ServicesOptions): Promise<string[]> {
  const { cwd, agentDir, settingsManager: settings, resourceLoader, host } = subjects;
  const findResources = async (): Promise<void> => {
    if (resourceLoader.current === NO_RESOURCES) await resourceLoader.reload();
  };
  const override = options.projectTrusted ?? (settings.projectTrusted || undefined);
  const contextFiles = !options.resourceLoaderOptions?.noContextFiles;
  const findGated = async (): Promise<string[]> => {
    await findResources();
    const sources = [
      ...resourceLoader.current.extensions,
      ...(options.extensions ?? []),
      ...bundledPlugins(options.plugins),
    ];
    return filesNeedingTrust(cwd, agentDir, await host.contributions(sources), { contextFiles });
  };
  const gated = override === undefined ? await findGated() : [];

  // The user's own extensions may answer, so they load before anything of the project's.
  const askExtensions: TrustPrompt = async () => {
    await host.load(resourceLoader.current.extensions);
    if (options.trustFrontend) host.attach(options.trustFrontend);
    const answer = await host.emit({ type: "project_trust", cwd });
    return answer && { trusted: answer.trusted === "yes", saveFor: answer.remember ? cwd : undefined };
  };
  const policy = settings.values.defaultProjectTrust;
  const trusted = await decideTrust({
    cwd,
    gated,
    store: new TrustStore(agentDir),
    policy,
    override,
    askExtensions,
    askUser: options.askTrust,
  });

  const changed = trusted !== settings.projectTrusted;
  settings.setProjectTrusted(trusted);
  await (changed ? resourceLoader.reload() : findResources());
  return trusted ? [] : gated;
}
