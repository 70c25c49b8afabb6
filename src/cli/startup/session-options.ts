// What the command line's options mean to the SDK.

import { UserError } from "../../platform/errors.ts";
import { resolvePath } from "../../platform/paths.ts";
import { resolveScope } from "../../providers/catalog/patterns.ts";
import type { ModelRuntime } from "../../providers/model-runtime.ts";
import type { ModelPreferences } from "../../runtime/agent/initial-model.ts";
import type { ToolChoice } from "../../runtime/agent/tools/tool-policy.ts";
import { SettingsManager } from "../../runtime/config/settings-manager.ts";
import type { ExtensionHost } from "../../runtime/extensions/host.ts";
import { isRemote } from "../../runtime/resources/packages/source.ts";
import { type AgentSessionServices, createAgentSessionServices, type ServicesOptions } from "../../sdk/services.ts";
import { type Options, trustOverrideOf } from "../options.ts";
import { applyProxy, reportDiagnostic, tellUser } from "../process.ts";

/** Paths are made absolute here, since a resumed session may work in another folder. */
export function servicesOptionsOf(options: Options, onPackageProgress = printProgress): ServicesOptions {
  const absolute = (path: string): string => resolvePath(path, process.cwd());
  return {
    plugins: options["no-extensions"] ? false : { without: options["no-mcp"] ? ["mcp"] : [] },
    resourceLoaderOptions: {
      additionalExtensionPaths: options.extension?.map((source) => (isRemote(source) ? source : absolute(source))),
      additionalSkillPaths: options.skill?.map(absolute),
      additionalPromptTemplatePaths: options["prompt-template"]?.map(absolute),
      additionalThemePaths: options.theme?.map(absolute),
      installPackages: true,
      onPackageProgress,
      noExtensions: options["no-extensions"],
      noSkills: options["no-skills"],
      noPromptTemplates: options["no-prompt-templates"],
      noThemes: options["no-themes"],
      noContextFiles: options["no-context-files"],
      systemPrompt: options["system-prompt"],
      appendSystemPrompt: options["append-system-prompt"],
    },
  };
}

function printProgress(step: string | undefined): void {
  if (step) tellUser(step);
}

export function createServices(options: ServicesOptions): Promise<AgentSessionServices> {
  const settingsManager = SettingsManager.create(options.cwd);
  // Before packages are installed, extensions run and logins are refreshed.
  applyProxy(settingsManager.values.httpProxy);
  return createAgentSessionServices({ ...options, settingsManager });
}

/** For a command that only looks. Extensions are loaded, since they may add providers and flags. */
export async function servicesWithoutSession(options: Options): Promise<AgentSessionServices> {
  const { plugins, resourceLoaderOptions } = servicesOptionsOf(options);
  return createServices({
    plugins,
    // What -e names is wanted now, for its flags or its models.
    resourceLoaderOptions: { ...resourceLoaderOptions, installPackages: options.extension?.some(isRemote) },
    projectTrusted: trustOverrideOf(options),
  });
}

export function toolChoiceOf(options: Options): ToolChoice {
  const builtinsOff = options["no-builtin-tools"] && "builtin";
  return {
    tools: commaList(options.tools),
    excludeTools: commaList(options["exclude-tools"]),
    noTools: options["no-tools"] ? "all" : builtinsOff,
  };
}

export type ModelOptions = ModelPreferences & { warnings: string[] };

/** Call it once extensions have registered their providers. It also gives `--api-key` to the chosen one. */
export function modelOptionsOf(options: Options, models: ModelRuntime): ModelOptions {
  const { model: pattern, provider, "api-key": apiKey } = options;
  const choice = (pattern ?? provider) === undefined ? undefined : models.resolve(pattern ?? "", provider);
  const patterns = commaList(options.models);
  if (apiKey !== undefined) models.setRuntimeApiKey(choice?.model.provider ?? onlyProviderOf(patterns, models), apiKey);
  const { choices: scopedModels, unmatched = [] } = patterns ? models.resolveScope(patterns) : {};
  const warnings = unmatched.map(
    (each) => `--models: no model with credentials matches "${each}". See atomic --list-models.`,
  );
  return { model: choice?.model, thinkingLevel: options.thinking ?? choice?.thinkingLevel, scopedModels, warnings };
}

function commaList(text: string | undefined): string[] | undefined {
  return text?.split(",").flatMap((item) => item.trim() || []);
}

/** A key is never sent to a provider that was only guessed at. */
function onlyProviderOf(patterns: string[] | undefined, models: ModelRuntime): string {
  const { choices } = resolveScope(models.getAll(), patterns ?? []);
  const [provider, ...others] = new Set(choices.map(({ model }) => model.provider));
  if (provider !== undefined && others.length === 0) return provider;
  throw new UserError("--api-key needs to know its provider. Add --provider, --model, or --models from one provider.");
}

/** For a command that lists what there is. It says what failed to load, since that would be missing from the list. */
export async function loadForListing(options: Options): Promise<{ modelRuntime: ModelRuntime; host: ExtensionHost }> {
  const { modelRuntime, takeHost } = await servicesWithoutSession(options);
  const host = await takeHost();
  for (const diagnostic of host.diagnostics) reportDiagnostic(diagnostic);
  return { modelRuntime, host };
}
