import type { Diagnostic } from "../../platform/errors.ts";
import type { ExtensionSource } from "../../runtime/extensions/extension.ts";
import type { ContextFile } from "../../runtime/resources/context-files.ts";
import type { PromptTemplate } from "../../runtime/resources/prompts/prompt-templates.ts";
import {
  NO_RESOURCES,
  DefaultResourceLoader as OwnLoader,
  type ResourceLoader,
  type ResourceLoaderOptions,
  type Resources,
} from "../../runtime/resources/resource-loader.ts";
import type { Skill } from "../../runtime/resources/skills.ts";

type Override<Value> = (found: Value) => Value;
type Skills = { skills: Skill[]; diagnostics: Diagnostic[] };
type Prompts = { prompts: PromptTemplate[]; diagnostics: Diagnostic[] };
type Extensions = {
  extensions: (ExtensionSource & { path: string; resolvedPath: string })[];
  errors: { path: string | undefined; error: string }[];
  runtime: object;
};

/** What a resource loader is in pi. Extensions write their own, to give a child session a prompt and nothing else. */
export interface PiResourceLoader {
  getExtensions(): Extensions;
  getSkills(): Skills;
  getPrompts(): Prompts;
  getAgentsFiles(): { agentsFiles: ContextFile[] };
  getSystemPrompt(): string | undefined;
  getAppendSystemPrompt(): string[];
  reload(): Promise<void>;
}

interface LoaderOptions extends ResourceLoaderOptions {
  extensionsOverride?: Override<Extensions>;
  skillsOverride?: Override<Skills>;
  promptsOverride?: Override<Prompts>;
  agentsFilesOverride?: Override<{ agentsFiles: ContextFile[] }>;
  systemPromptOverride?: Override<string | undefined>;
  appendSystemPromptOverride?: Override<string[]>;
}

export class DefaultResourceLoader extends OwnLoader implements PiResourceLoader {
  constructor(options: LoaderOptions = {}) {
    super({ override: (found) => overridden(found, options), ...options });
  }

  getExtensions(): Extensions {
    return extensionsOf(this.current);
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

function extensionsOf({ extensions, diagnostics }: Resources): Extensions {
  return {
    extensions: extensions.map((each) => ({ ...each, path: each.sourceInfo.path, resolvedPath: each.sourceInfo.path })),
    errors: diagnostics.filter(({ type }) => type === "error").map(({ path, message }) => ({ path, error: message })),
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
