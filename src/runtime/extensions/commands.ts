// The one list of what may follow a slash, in every mode.

import { uniqueBy } from "../../platform/unique.ts";
import { parseSlashCommand, SKILL_COMMAND_PREFIX } from "../resources/expand.ts";
import type { Resources } from "../resources/resource-loader.ts";
import type { SourceInfo } from "../resources/source-info.ts";
import type { AutocompleteItem } from "./api/components.ts";
import type { CommandInfo } from "./api/extension-api.ts";

export interface Command {
  /** As it is typed. */
  name: string;
  description?: string;
  /** Such as "[focus]". A built-in command without one takes no arguments. */
  argumentHint?: string;
  source: "builtin" | CommandInfo["source"];
  /** A built-in command has none. */
  sourceInfo?: SourceInfo;
  /** A template or a skill has none, since it is expanded into a prompt. */
  run?(args: string): Promise<unknown>;
  getArgumentCompletions?(prefix: string): Promise<AutocompleteItem[]>;
}

export interface CommandSources extends Pick<Resources, "prompts" | "skills"> {
  /** Of the user's extensions. */
  installed: readonly Command[];
  /** The front end's, the session's and the bundled plugins'. Of two with one name, the first is used. */
  builtin: readonly Command[];
}

/** A user's own command or template keeps its name. A built-in command that it hides becomes `/builtin:name`. */
export function mergeCommands({ installed, builtin, prompts, skills }: CommandSources): Command[] {
  const own = uniqueBy<Command>(
    [
      ...numberDuplicates(installed),
      ...prompts.map((prompt): Command => ({ ...prompt, source: "prompt" })),
      ...skills.map((skill): Command => ({ ...skill, name: SKILL_COMMAND_PREFIX + skill.name, source: "skill" })),
    ],
    ({ name }) => name,
  );
  const taken = new Set(own.map(({ name }) => name));
  const ours = uniqueBy(builtin, ({ name }) => name);
  return [...ours.map((each) => (taken.has(each.name) ? { ...each, name: `builtin:${each.name}` } : each)), ...own];
}

/** Commands of one name are told apart as `name:1`, `name:2`. */
function numberDuplicates(commands: readonly Command[]): Command[] {
  return [...Map.groupBy(commands, ({ name }) => name).values()].flatMap((group) =>
    group.length === 1 ? group : group.map((each, index) => ({ ...each, name: `${each.name}:${index + 1}` })),
  );
}

export interface Invocation {
  command: Command;
  run(): Promise<unknown>;
}

/** Undefined if the text is a prompt: plain text, a template or a skill. */
export function parseInvocation(text: string, list: () => readonly Command[]): Invocation | undefined {
  const typed = parseSlashCommand(text);
  const command = typed && list().find(({ name }) => name === typed.name);
  if (!typed || !command?.run) return undefined;
  if (command.source === "builtin" && typed.args !== "" && !command.argumentHint) return undefined;
  return { command, run: command.run.bind(command, typed.args) };
}

/** As `pi.getCommands()` and RPC give them, which is without the built-in ones. */
export function commandInfos(commands: readonly Command[]): CommandInfo[] {
  return commands.flatMap(({ name, description, source, sourceInfo }) =>
    source !== "builtin" && sourceInfo ? { name, description, source, sourceInfo } : [],
  );
}
