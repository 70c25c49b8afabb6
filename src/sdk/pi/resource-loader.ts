import { resolve } from "node:path";
import type { Diagnostic } from "../../platform/errors.ts";
import { ModelRuntime } from "../../providers/model-runtime.ts";
import { ExtensionHost } from "../../runtime/extensions/host.ts";
import type { ExtensionSource } from "../../runtime/extensions/source.ts";
import type { ContextFile } from "../../runtime/resources/context-files.ts";
import type { PromptTemplate } from "../../runtime/resources/prompts/prompt-templates.ts";
import {
  NO_RESOURCES,
  type ResourceLoader,
  type ResourceLoaderOptions,
  type Resources,
} from "../../runtime/resources/resource-loader.ts";
import type { Skill } from "../../runtime/resources/skills.ts";
import { DefaultResourceLoader as OwnLoader } from "../bundled-plugins.ts";
// biome-ignore lint/suspicious/noImportCycles: a session loads this file only when an extension imports it
import { provideModules } from "../services.ts";
import { ownAgentDir } from "./folders.ts";

const LISTED_AS_THEY_ARE = ["commands", "flags", "shortcuts", "messageRenderers", "entryRenderers"] as const;

type Override<Value> = (found: Value) => Value;
type Skills = { skills: Skill[]; diagnostics: Diagnostic[] };
type Prompts = { prompts: PromptTemplate[]; diagnostics: Diagnostic[] };
type Extensions = {
  extensions: (ExtensionSource & { path: string; resolvedPath: string })[];
  errors: { path: string | undefined; error: string }[];
  runtime: object;
};

/** What a resource loader is in pi. Extensions write their own, to give a child session a prompt and nothing else. */
export type PiResourceLoader = Pick<
  DefaultResourceLoader,
  Extract<keyof DefaultResourceLoader, `get${string}` | "reload">
>;

interface LoaderOptions extends ResourceLoaderOptions {
  extensionsOverride?: Override<Extensions>;
  skillsOverride?: Override<Skills>;
  promptsOverride?: Override<Prompts>;
  agentsFilesOverride?: Override<{ agentsFiles: ContextFile[] }>;
  systemPromptOverride?: Override<string | undefined>;
  appendSystemPromptOverride?: Override<string[]>;
}

export class DefaultResourceLoader extends OwnLoader {
  /** Holds what the extensions have registered. Once a session has taken it, it is the session's. */
  #host: ExtensionHost | undefined;
  #session: (() => ExtensionHost | undefined) | undefined;

  constructor(options: LoaderOptions = {}) {
    super({ override: (found) => overridden(found, options), ...options, agentDir: ownAgentDir(options.agentDir) });
  }

  /** As in pi, this runs the extensions' factories. */
  override async reload(): Promise<void> {
    await super.reload();
    if (this.#session) return;
    const { cwd, agentDir, settings } = this;
    this.#host?.dispose();
    this.#host = new ExtensionHost({
      cwd,
      agentDir,
      settings,
      models: new ModelRuntime(agentDir),
      resources: this,
      provideModules,
    });
    await this.#host.load(this.current.extensions);
  }

  /** Gives the loaded extensions to the first session that asks, so that no factory runs twice. */
  handOver(cwd: string, session: () => ExtensionHost | undefined): ExtensionHost | undefined {
    const isFree = !this.#session && resolve(cwd) === resolve(this.cwd);
    this.#session = session;
    return isFree ? this.#host : undefined;
  }

  getExtensions(): Extensions {
    return extensionsOf(this.current, this.#session?.() ?? this.#host);
  }

  getSkills(): Skills {
    return { skills: this.current.skills, diagnostics: this.current.diagnostics };
  }

  getPrompts(): Prompts {
    return { prompts: this.current.prompts, diagnostics: this.current.diagnostics };
  }

  getAgentsFiles(): { agentsFiles: ContextFile[] } {
    return { agentsFiles: this.current.contextFiles };
  }

  getSystemPrompt(): string | undefined {
    return this.current.systemPrompt;
  }

  getAppendSystemPrompt(): string[] {
    return this.current.appendSystemPrompt;
  }
}

/** pi's loaders hand their extensions this shared state. Ours belongs to the session, so it holds nothing. */
export function createExtensionRuntime(): object {
  return {};
}

export function asOwnLoader(loader: ResourceLoader | PiResourceLoader): ResourceLoader {
  if ("current" in loader) return loader;
  return {
    get current(): Resources {
      return {
        ...NO_RESOURCES,
        extensions: loader.getExtensions().extensions,
        skills: loader.getSkills().skills,
        prompts: loader.getPrompts().prompts,
        contextFiles: loader.getAgentsFiles().agentsFiles,
        systemPrompt: loader.getSystemPrompt(),
        appendSystemPrompt: loader.getAppendSystemPrompt(),
      };
    },
    reload: () => loader.reload(),
    extend: () => {},
  };
}

function extensionsOf({ extensions, diagnostics }: Resources, host?: ExtensionHost): Extensions {
  const describe = (source: ExtensionSource): Extensions["extensions"][number] => {
    const { sourceInfo } = source;
    const { path } = sourceInfo;
    const loaded = host?.extensions.find((each) => each.path === path);
    const tools = new Map(loaded?.tools.entries().map(([name, { definition }]) => [name, { definition, sourceInfo }]));
    const handlers = new Map(Object.entries(loaded?.handlers ?? {}));
    const others = LISTED_AS_THEY_ARE.map((name) => [name, loaded?.[name] ?? new Map()]);
    return { ...source, ...Object.fromEntries(others), tools, handlers, path, resolvedPath: path };
  };
  return {
    extensions: extensions.map(describe),
    errors: [...diagnostics, ...(host?.diagnostics ?? [])]
      .filter(({ type }) => type === "error")
      .map(({ path, message }) => ({ path, error: message })),
    runtime: createExtensionRuntime(),
  };
}

function overridden(found: Resources, options: LoaderOptions): Resources {
  const apply = <Value>(override: Override<Value> | undefined, value: Value): Value =>
    override ? override(value) : value;
  return {
    ...found,
    extensions: apply(options.extensionsOverride, extensionsOf(found)).extensions,
    skills: apply(options.skillsOverride, found).skills,
    prompts: apply(options.promptsOverride, found).prompts,
    contextFiles: apply(options.agentsFilesOverride, { agentsFiles: found.contextFiles }).agentsFiles,
    systemPrompt: apply(options.systemPromptOverride, found.systemPrompt),
    appendSystemPrompt: apply(options.appendSystemPromptOverride, found.appendSystemPrompt),
  };
}
