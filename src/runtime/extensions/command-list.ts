import { SKILL_COMMAND_PREFIX } from "../resources/expand.ts";
import type { CommandInfo } from "./api/extension-api.ts";
import type { HostOptions } from "./host-options.ts";
import type { Registry } from "./registry.ts";

/** What may follow a slash, apart from the terminal's own commands, in the order in which a name is looked up. */
export function listCommands(registry: Registry, { resources, settings }: HostOptions): CommandInfo[] {
  const { prompts, skills } = resources.current;
  const skillCommands = settings.values.enableSkillCommands ? skills : [];
  return [
    ...registry.commands.map((command) => infoOf("extension", command)),
    ...prompts.map((prompt) => infoOf("prompt", prompt)),
    ...skillCommands.map((skill) => infoOf("skill", { ...skill, name: SKILL_COMMAND_PREFIX + skill.name })),
  ];
}

function infoOf(
  source: CommandInfo["source"],
  { name, description, sourceInfo }: Omit<CommandInfo, "source">,
): CommandInfo {
  return { name, description, source, sourceInfo };
}
