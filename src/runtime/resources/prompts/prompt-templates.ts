import { basename, extname } from "node:path";
import { UserError } from "../../../platform/errors.ts";
import type { DiagnosticCollector } from "../diagnostic-collector.ts";
import type { SourceInfo } from "../source-info.ts";
import { parseFrontmatter, textField } from "./frontmatter.ts";
import { readPromptFile } from "./prompt-file.ts";

const LONGEST_DERIVED_DESCRIPTION = 60;
/** Claude Code names `git/commit.md` `git:commit`. */
export const CLAUDE_COMMAND = /^.*[\\/]\.claude[\\/]commands[\\/](.+)\.md$/i;

export interface PromptTemplate {
  name: string;
  description: string;
  argumentHint?: string;
  content: string;
  filePath: string;
  sourceInfo: SourceInfo;
}

/** Strongest first; of several with one name, the first is used. */
export function loadPromptTemplates(sources: readonly SourceInfo[], problems: DiagnosticCollector): PromptTemplate[] {
  const templates = new Map<string, PromptTemplate>();
  for (const source of sources) {
    const template = problems.attempt(source.path, () => readTemplate(source));
    if (!template) continue;
    const winner = templates.get(template.name);
    if (winner)
      problems.add("warning", source.path, `/${template.name} is hidden by ${winner.filePath}. Rename one of them.`);
    else templates.set(template.name, template);
  }
  return [...templates.values()];
}

function readTemplate(sourceInfo: SourceInfo): PromptTemplate {
  const { path } = sourceInfo;
  const { frontmatter, body } = parseFrontmatter(readPromptFile(path) ?? "");
  if (body === "") throw new UserError("The prompt template is empty. Write its text, or delete it.");
  return {
    name: (CLAUDE_COMMAND.exec(path)?.[1] ?? basename(path, extname(path))).replace(/\s+/g, "-").replace(/[\\/]/g, ":"),
    description: textField(frontmatter, "description") ?? openingWords(body),
    argumentHint: textField(frontmatter, "argument-hint"),
    content: body,
    filePath: path,
    sourceInfo,
  };
}

function openingWords(body: string): string {
  const [line = ""] = body.replace(/^<!--.*-->\s*/, "").split("\n", 1);
  const characters = [...line];
  return characters.length > LONGEST_DERIVED_DESCRIPTION
    ? `${characters.slice(0, LONGEST_DERIVED_DESCRIPTION).join("")}…`
    : line;
}
