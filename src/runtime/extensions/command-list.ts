import { SKILL_COMMAND_PREFIX } from "../resources/expand.ts";
import type { CommandInfo } from "./api/extension-api.ts";
import type { HostOptions } from "./host-options.ts";
import type { Registry } from "./registry.ts";

/** What may follow a slash, apart from the terminal's own commands, in the order in which a name is looked up. */
export function listCommands(registry: Registry, { resources, settings }: HostOptions): CommandInfo[] {
  const { prompts, skills } = resources.current;
  const as =
    (source: CommandInfo["source"], prefix = "") =>
    ({ name, description, sourceInfo }: Omit<CommandInfo, "source">): CommandInfo => ({
      name: prefix + name,
      description,
      source,
      sourceInfo,
    });
  return [
    ...registry.commands.map(as("extension")),
    ...prompts.map(as("prompt")),
    ...(settings.values.enableSkillCommands ? skills.map(as("skill", SKILL_COMMAND_PREFIX)) : []),
  ];
}
