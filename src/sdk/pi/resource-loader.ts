import type { Diagnostic } from "../../platform/errors.ts";
import type { ContextFile } from "../../runtime/resources/context-files.ts";
import type { PromptTemplate } from "../../runtime/resources/prompt-templates.ts";
import {
  DefaultResourceLoader as OwnLoader,
  type ResourceLoaderOptions,
  type Resources,
} from "../../runtime/resources/resource-loader.ts";
import type { Skill } from "../../runtime/resources/skills.ts";

type Override<Value> = (found: Value) => Value;
type Skills = { skills: Skill[]; diagnostics: Diagnostic[] };
type Prompts = { prompts: PromptTemplate[]; diagnostics: Diagnostic[] };

interface LoaderOptions extends ResourceLoaderOptions {
  skillsOverride?: Override<Skills>;
  promptsOverride?: Override<Prompts>;
  agentsFilesOverride?: Override<{ agentsFiles: ContextFile[] }>;
  systemPromptOverride?: Override<string | undefined>;
  appendSystemPromptOverride?: Override<string[]>;
}

export class DefaultResourceLoader extends OwnLoader {
  constructor(options: LoaderOptions = {}) {
    super({ override: (found) => overridden(found, options), ...options });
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

function overridden(found: Resources, options: LoaderOptions): Resources {
  const apply = <Value>(override: Override<Value> | undefined, value: Value): Value =>
    override ? override(value) : value;
  return {
    ...found,
    skills: apply(options.skillsOverride, found).skills,
    prompts: apply(options.promptsOverride, found).prompts,
    contextFiles: apply(options.agentsFilesOverride, { agentsFiles: found.contextFiles }).agentsFiles,
    systemPrompt: apply(options.systemPromptOverride, found.systemPrompt),
    appendSystemPrompt: apply(options.appendSystemPromptOverride, found.appendSystemPrompt),
  };
}
