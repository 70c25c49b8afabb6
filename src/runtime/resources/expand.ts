import type { PromptTemplate } from "./prompts/prompt-templates.ts";
import { fillTemplate } from "./prompts/template-arguments.ts";
import { quoteSkill } from "./skill-text.ts";
import type { Skill } from "./skills.ts";

export const SKILL_COMMAND_PREFIX = "skill:";

/** `/name args` in its two parts; undefined for text that is not of that form. */
export function parseSlashCommand(text: string): { name: string; args: string } | undefined {
  const name = /^\/(\S+)/.exec(text)?.[1];
  return name === undefined ? undefined : { name, args: text.slice(name.length + 1).trim() };
}

/** The prompt that `/skill:name args` or `/template args` stands for. Any other text is returned as it is. */
export function expandPrompt(
  text: string,
  from: { skills: readonly Skill[]; prompts: readonly PromptTemplate[] },
): string {
  const command = parseSlashCommand(text);
  if (!command) return text;
  const skill = from.skills.find(({ name }) => SKILL_COMMAND_PREFIX + name === command.name);
  if (skill) return command.args ? `${quoteSkill(skill)}\n\n${command.args}` : quoteSkill(skill);
  const template = from.prompts.find(({ name }) => name === command.name);
  return template ? fillTemplate(template.content, command.args) : text;
}

/** A file name as it was typed, completed or dropped after a command: perhaps quoted, perhaps behind an `@`. */
export function fileArgument(args: string): string {
  const word = args.replace(/^@/, "");
  return /^(["'])(.*)\1$/.exec(word)?.[2] ?? (process.platform === "win32" ? word : word.replaceAll("\\ ", " "));
}
