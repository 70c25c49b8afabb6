// Skills as the model meets them: listed in the system prompt, quoted whole, or opened as skill://name.

import { UserError } from "../../platform/errors.ts";
import { resolveInside, type SchemeHandler } from "../../tools/targets/scheme-router.ts";
import { parseFrontmatter } from "./prompts/frontmatter.ts";
import { readPromptFile } from "./prompts/prompt-file.ts";
import type { Skill } from "./skills.ts";

const LEAD_IN =
  "Skills are instructions for particular jobs. When a task matches one, read its file first. " +
  "Relative paths in a skill start from that file's folder.";

const XML_ESCAPES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

/** The system prompt's part on skills, which is empty when the model may choose none. */
export function formatSkillsForPrompt(skills: readonly Skill[]): string {
  const element = (tag: string, text: string): string => `<${tag}>${escapeXml(text, /[&<>]/g)}</${tag}>`;
  const items = skills
    .filter((skill) => !skill.disableModelInvocation)
    .map(({ name, description, filePath }) => {
      const fields = element("name", name) + element("description", description) + element("location", filePath);
      return `<skill>${fields}</skill>`;
    });
  return items.length === 0 ? "" : [LEAD_IN, "<available_skills>", ...items, "</available_skills>"].join("\n");
}

/** A skill's whole text, as it is on disk now. */
export function quoteSkill({ name, filePath, baseDir }: Skill): string {
  const text = readPromptFile(filePath);
  if (text === undefined) throw new UserError(`The skill's file, ${filePath}, is gone. Restore it, or /reload.`);
  const attribute = (value: string): string => escapeXml(value, /[&<>"]/g);
  const opening = `<skill name="${attribute(name)}" location="${attribute(filePath)}">`;
  return `${opening}\nRelative paths start from ${baseDir}.\n\n${parseFrontmatter(text).body}\n</skill>`;
}

export function skillScheme(skills: () => readonly Skill[]): SchemeHandler {
  return {
    read(url) {
      const [name, ...route] = url.replace(/^\w+:\/\//, "").split("/");
      const skill = skills().find((each) => each.name === name);
      if (!skill) {
        const names = skills().flatMap((each) => (each.disableModelInvocation ? [] : each.name));
        throw new UserError(`There is no skill "${name}". Skills: ${names.join(", ") || "none"}.`);
      }
      return {
        kind: "file",
        path: route.length === 0 ? skill.filePath : resolveInside(skill.baseDir, route.join("/")),
      };
    },
  };
}

function escapeXml(text: string, special: RegExp): string {
  return text.replace(special, (character) => XML_ESCAPES[character] ?? character);
}
