import { isOffline } from "../../platform/environment.ts";
import type { Diagnostic } from "../../platform/errors.ts";
import { canonicalPath, getAgentDir } from "../../platform/paths.ts";
import { uniqueBy } from "../../platform/unique.ts";
import { SettingsManager } from "../config/settings-manager.ts";
import type { EventResult } from "../extensions/api/events.ts";
import type { ExtensionFactory } from "../extensions/api/extension-api.ts";
import { type ExtensionSource, inlineExtension } from "../extensions/source.ts";
import { type ContextFile, loadContextFiles } from "./context-files.ts";
import { DiagnosticCollector } from "./diagnostic-collector.ts";
import { Discovery } from "./discovery/candidates.ts";
import { explicitResources } from "./discovery/explicit.ts";
import { type ResourceRoots, resourceRootsOf } from "./discovery/roots.ts";
import { Provisioner } from "./packages/provisioner.ts";
import { loadPromptTemplates, type PromptTemplate } from "./prompts/prompt-templates.ts";
import { type CustomPrompts, loadCustomPrompts, type PromptOverrides } from "./prompts/system-prompt-files.ts";
import { loadSkills, type Skill } from "./skills.ts";
import { byKind, type ResourceKind, type SourceInfo } from "./source-info.ts";

/** Every list is strongest first, except `contextFiles`, which is in the order of the prompt. */
export interface Resources extends CustomPrompts {
  extensions: ExtensionSource[];
  skills: Skill[];
  prompts: PromptTemplate[];
  themePaths: SourceInfo[];
  workflowPaths: SourceInfo[];
  contextFiles: ContextFile[];
  noContextFiles?: boolean | undefined;
  /** An error is something whose absence could be unsafe, such as an extension. */
  diagnostics: Diagnostic[];
}

export interface ResourceLoader {
  /** Empty until the first `reload`. */
  readonly current: Resources;
  reload(): Promise<void>;
  /** Looks at the disk again, for a workflow that was written since the last `reload`. */
  findWorkflows?(): SourceInfo[];
  /** Adds what extensions answered to `resources_discover`, until the next `reload`. */
  extend(discovered: EventResult<"resources_discover">): void;
}

/** The `additional` paths load even where their kind is turned off. */
export interface ResourceLoaderOptions extends PromptOverrides {
  cwd?: string;
  agentDir?: string;
  /** It also says whether the project is trusted. Without one, the project is not. */
  settingsManager?: SettingsManager;
  additionalExtensionPaths?: readonly string[];
  additionalSkillPaths?: readonly string[];
  additionalPromptTemplatePaths?: readonly string[];
  additionalThemePaths?: readonly string[];
  extensionFactories?: readonly (ExtensionFactory | { name: string; factory: ExtensionFactory })[];
  noExtensions?: boolean;
  noSkills?: boolean;
  noPromptTemplates?: boolean;
  noThemes?: boolean;
  noContextFiles?: boolean;
  /** Unless offline, installs the settings' packages that are missing, and the remote `additionalExtensionPaths`. */
  installPackages?: boolean;
  /** Told what is being installed, and then undefined. */
  onPackageProgress?(step: string | undefined): void;
  /** Has the last word on what was found. */
  override?(found: Resources): Resources;
}

export const NO_RESOURCES: Resources = {
  extensions: [],
  skills: [],
  prompts: [],
  themePaths: [],
  workflowPaths: [],
  contextFiles: [],
  systemPrompt: undefined,
  appendSystemPrompt: [],
  diagnostics: [],
};

/** Finds resources in the user's folders, a trusted project's, the settings and the packages. */
export class DefaultResourceLoader implements ResourceLoader {
  readonly #options: ResourceLoaderOptions;
  readonly #cwd: string;
  readonly #agentDir: string;
  readonly #settings: SettingsManager;
  readonly #provisioner: Provisioner;
  #current = NO_RESOURCES;

  constructor(options: ResourceLoaderOptions = {}) {
    this.#options = options;
    this.#cwd = options.cwd ?? process.cwd();
    this.#agentDir = options.agentDir ?? getAgentDir();
    this.#settings = options.settingsManager ?? SettingsManager.create(this.#cwd, this.#agentDir);
    this.#provisioner = new Provisioner(this.#settings, options.onPackageProgress);
  }

  get current(): Resources {
    return this.#current;
  }

  async reload(): Promise<void> {
    const { installPackages, noExtensions, additionalExtensionPaths = [] } = this.#options;
    if (installPackages && !isOffline()) {
      await this.#provisioner.provide(this.#roots, { configured: !noExtensions, given: additionalExtensionPaths });
    }
    this.#load({});
  }

  findWorkflows(): SourceInfo[] {
    return this.#findFiles(this.#roots, {}, new DiagnosticCollector()).workflows;
  }

  extend(discovered: EventResult<"resources_discover">): void {
    if (Object.values(discovered).some((paths) => paths.length > 0)) this.#load(discovered);
  }

  get #roots(): ResourceRoots {
    return resourceRootsOf(this.#cwd, this.#agentDir, this.#settings.projectTrusted);
  }

  #load(discovered: EventResult<"resources_discover">): void {
    const { extensionFactories = [], noContextFiles, override } = this.#options;
    const problems = new DiagnosticCollector(this.#provisioner.failures);
    const roots = this.#roots;
    const files = this.#findFiles(roots, discovered, problems);
    const found: Resources = {
      extensions: [
        ...files.extensions.map((sourceInfo): ExtensionSource => ({ kind: "file", sourceInfo })),
        ...extensionFactories.map((each, index) =>
          typeof each === "function"
            ? inlineExtension(String(index + 1), each)
            : inlineExtension(each.name, each.factory),
        ),
      ],
      skills: loadSkills(files.skills, problems),
      prompts: loadPromptTemplates(files.prompts, problems),
      themePaths: files.themes,
      workflowPaths: files.workflows,
      contextFiles: noContextFiles ? [] : loadContextFiles(roots, problems),
      noContextFiles,
      ...loadCustomPrompts(roots, this.#options, problems),
      diagnostics: problems.diagnostics,
    };
    this.#current = override ? override(found) : found;
  }

  #findFiles(
    roots: ResourceRoots,
    discovered: EventResult<"resources_discover">,
    problems: DiagnosticCollector,
  ): Record<ResourceKind, SourceInfo[]> {
    const options = this.#options;
    const turnedOff: Partial<Record<ResourceKind, boolean>> = {
      extensions: options.noExtensions,
      skills: options.noSkills,
      prompts: options.noPromptTemplates,
      themes: options.noThemes,
    };
    const additional = {
      extensions: options.additionalExtensionPaths,
      skills: options.additionalSkillPaths,
      prompts: options.additionalPromptTemplatePaths,
      themes: options.additionalThemePaths,
    };
    const { skillPaths: skills, promptPaths: prompts, themePaths: themes } = discovered;
    const given = explicitResources(additional, roots, "cli", problems);
    // Turning extensions off is the way past a broken package, so then nothing that is found may stop the start.
    const reporter = options.noExtensions ? problems.asWarnings() : problems;
    const candidates = new Discovery(roots, this.#settings.layers, reporter).candidates((kind) => !turnedOff[kind]);
    const added = explicitResources({ skills, prompts, themes }, roots, "extension", problems);
    return byKind((kind) => {
      const enabled = candidates[kind].filter((candidate) => candidate.enabled).map(({ sourceInfo }) => sourceInfo);
      return uniqueBy([...given[kind], ...enabled, ...added[kind]], ({ path }) => canonicalPath(path));
    });
  }
}
