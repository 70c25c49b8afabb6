import { basename, dirname, extname } from "node:path";
import { UserError } from "../../platform/errors.ts";
import type { DiagnosticCollector } from "./diagnostic-collector.ts";
import { isSkillFile } from "./discovery/skill-files.ts";
import { parseFrontmatter, textField } from "./prompts/frontmatter.ts";
import { readPromptFile } from "./prompts/prompt-file.ts";
import type { SourceInfo } from "./source-info.ts";

const LONGEST_DESCRIPTION = 1_024;
const STANDARD_NAME = /^(?=.{1,64}$)[a-z0-9]+(-[a-z0-9]+)*$/;

export interface Skill {
  name: string;
  description: string;
  filePath: string;
  /** Where the skill's relative paths start. */
  baseDir: string;
  /** Left out of the system prompt, so that only `/skill:name` brings it in. */
  disableModelInvocation: boolean;
  sourceInfo: SourceInfo;
}

/** Strongest first. Of several with one name, the weaker are kept for the command `/skill:name@scope`. */
export function loadSkills(sources: readonly SourceInfo[], problems: DiagnosticCollector): Skill[] {
  const skills = new Map<string, Skill>();
  for (const source of sources) {
    const warn = (message: string): void => problems.add("warning", source.path, message);
    const skill = problems.attempt(source.path, () => readSkill(source, warn));
    if (!skill) continue;
    const winner = skills.get(skill.name);
    if (!winner) {
      skills.set(skill.name, skill);
      continue;
    }
    const name = `${skill.name}@${source.scope}`;
    if (!skills.has(name)) skills.set(name, { ...skill, name, disableModelInvocation: true });
    warn(`The skill ${skill.name} is hidden by ${winner.filePath}. Rename one of them.`);
  }
  return [...skills.values()];
}

function readSkill(sourceInfo: SourceInfo, warn: (message: string) => void): Skill | undefined {
  const { path } = sourceInfo;
  const { frontmatter, body } = parseFrontmatter(readPromptFile(path) ?? "");
  // Any other Markdown file, such as a README, is a skill only if it says so.
  const declared = isSkillFile(path) || sourceInfo.source === "cli";
  const description = textField(frontmatter, "description") ?? (declared ? firstParagraph(body) : undefined);
  if (!description) {
    if (declared) throw new UserError("The skill has no description. Add one to its front matter.");
    return undefined;
  }

  const baseDir = dirname(path);
  const title = textField(frontmatter, "name");
  // In Claude Code's folder, `name` may be a mere title.
  const isTitle = !STANDARD_NAME.test(title ?? "") && basename(dirname(dirname(baseDir))) === ".claude";
  const written =
    (isTitle ? undefined : title) ?? (isSkillFile(path) ? basename(baseDir) : basename(path, extname(path)));
  const name = written.replace(/\s+/g, "-");
  if (!STANDARD_NAME.test(written))
    warn(`The name "${written}" should be at most 64 characters: a-z, 0-9 and single hyphens.`);
  if (description.length > LONGEST_DESCRIPTION)
    warn(`The description is cut at ${LONGEST_DESCRIPTION} characters. Shorten it.`);
  const disableModelInvocation = /^(true|yes)$/i.test(textField(frontmatter, "disable-model-invocation") ?? "");
  const shown = description.slice(0, LONGEST_DESCRIPTION).toWellFormed();
  return { name, description: shown, filePath: path, baseDir, disableModelInvocation, sourceInfo };
}

function firstParagraph(body: string): string | undefined {
  const prose = body.replace(/<!--[\s\S]*?(-->|$)/g, "").replace(/^#+ .*$/gm, "");
  return prose
    .trim()
    .split(/\n\s*\n/, 1)[0]
    ?.replace(/\s+/g, " ")
    .slice(0, LONGEST_DESCRIPTION);
}
