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
import { type Candidate, Discovery } from "./discovery/candidates.ts";
import { type ResourceRoots, resourceRootsOf } from "./discovery/roots.ts";
import { Provisioner } from "./packages/provisioner.ts";
import { loadPromptTemplates, type PromptTemplate } from "./prompts/prompt-templates.ts";
import { type CustomPrompts, loadCustomPrompts, type PromptOverrides } from "./prompts/system-prompt-files.ts";
import { loadSkills, type Skill } from "./skills.ts";
import type { SourceInfo } from "./source-info.ts";

type Discovered = EventResult<"resources_discover">;

/** Every list is strongest first, except `contextFiles`, which is in the order of the prompt. */
export interface Resources extends CustomPrompts {
  extensions: ExtensionSource[];
  skills: Skill[];
  prompts: PromptTemplate[];
  themePaths: SourceInfo[];
  contextFiles: ContextFile[];
  noContextFiles?: boolean | undefined;
  /** An error is something whose absence could be unsafe, such as an extension. */
  diagnostics: Diagnostic[];
}

export interface ResourceLoader {
  /** Empty until the first `reload`. */
  readonly current: Resources;
  reload(): Promise<void>;
  /** The files of one kind, as the disk has them now. */
  find?(kind: string): SourceInfo[];
  /** Adds what extensions answered to `resources_discover`, until the next `reload`. */
  extend(discovered: Discovered): void;
}

/** The `additional` paths load even where their kind is turned off. */
export interface ResourceLoaderOptions extends PromptOverrides {
  cwd?: string;
  agentDir?: string;
  /** It also says whether the project is trusted. Without one, the project is not. */
  settingsManager?: SettingsManager;
  /** Every kind of resource to look for, if plugins add to the core's. */
  kinds?: readonly string[];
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
  contextFiles: [],
  systemPrompt: undefined,
  appendSystemPrompt: [],
  diagnostics: [],
};

/** Finds resources in the user's folders, a trusted project's, the settings and the packages. */
export class DiskResourceLoader implements ResourceLoader {
  current = NO_RESOURCES;
  protected readonly cwd: string;
  protected readonly agentDir: string;
  protected readonly settings: SettingsManager;
  private readonly provisioner: Provisioner;

  constructor(private readonly options: ResourceLoaderOptions = {}) {
    this.cwd = options.cwd ?? process.cwd();
    this.agentDir = options.agentDir ?? getAgentDir();
    this.settings = options.settingsManager ?? SettingsManager.create(this.cwd, this.agentDir);
    this.provisioner = new Provisioner(this.settings, options.onPackageProgress);
  }

  async reload(): Promise<void> {
    const { installPackages, noExtensions, additionalExtensionPaths = [] } = this.options;
    if (installPackages && !isOffline()) {
      await this.provisioner.provide(this.roots, { configured: !noExtensions, given: additionalExtensionPaths });
    }
    this.load({});
  }

  find(kind: string): SourceInfo[] {
    return enabledOf(this.discover({}, new DiagnosticCollector(), kind), kind);
  }

  extend(discovered: Discovered): void {
    if (Object.values(discovered).some((paths) => paths.length > 0)) this.load(discovered);
  }

  private get roots(): ResourceRoots {
    return resourceRootsOf(this.cwd, this.agentDir, this.settings.projectTrusted, this.options.kinds);
  }

  private load(discovered: Discovered): void {
    const { extensionFactories = [], noContextFiles, override } = this.options;
    const problems = new DiagnosticCollector(this.provisioner.failures);
    const { roots } = this;
    const candidates = this.discover(discovered, problems);
    const filesOf = (kind: string): SourceInfo[] => enabledOf(candidates, kind);
    const inline = extensionFactories.map((each, index) =>
      typeof each === "function" ? inlineExtension(String(index + 1), each) : inlineExtension(each.name, each.factory),
    );
    const found: Resources = {
      extensions: [...filesOf("extensions").map((sourceInfo) => ({ kind: "file", sourceInfo }) as const), ...inline],
      skills: loadSkills(filesOf("skills"), problems),
      prompts: loadPromptTemplates(filesOf("prompts"), problems),
      themePaths: filesOf("themes"),
      contextFiles: noContextFiles ? [] : loadContextFiles(roots, problems),
      noContextFiles,
      ...loadCustomPrompts(roots, this.options, problems),
      diagnostics: problems.diagnostics,
    };
    this.current = override ? override(found) : found;
  }

  private discover(discovered: Discovered, problems: DiagnosticCollector, ...more: string[]): Candidate[] {
    const { options, roots } = this;
    const kinds = [...new Set([...roots.kinds, ...more])];
    const turnedOff: Record<string, boolean | undefined> = {
      extensions: options.noExtensions,
      skills: options.noSkills,
      prompts: options.noPromptTemplates,
      themes: options.noThemes,
    };
    const discovery = new Discovery(roots, this.settings.layers, problems, kinds);
    const usual = discovery.candidates(kinds.filter((kind) => !turnedOff[kind]));
    // Turning extensions off is the way past a broken package, so then nothing that is found may stop the start.
    if (options.noExtensions) for (const problem of problems.diagnostics) problem.type = "warning";
    const given = discovery.given("cli", {
      extensions: options.additionalExtensionPaths,
      skills: options.additionalSkillPaths,
      prompts: options.additionalPromptTemplatePaths,
      themes: options.additionalThemePaths,
    });
    const { skillPaths: skills, promptPaths: prompts, themePaths: themes } = discovered;
    return [...given, ...usual, ...discovery.given("extension", { skills, prompts, themes })];
  }
}

/** Each file once, however many ways lead to it. */
function enabledOf(candidates: readonly Candidate[], wanted: string): SourceInfo[] {
  const files = candidates.flatMap(({ kind, enabled, sourceInfo }) => (kind === wanted && enabled ? sourceInfo : []));
  return uniqueBy(files, ({ path }) => canonicalPath(path));
}
