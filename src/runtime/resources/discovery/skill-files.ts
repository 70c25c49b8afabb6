import { basename, join, relative } from "node:path";
import type { Ignore } from "ignore";
import { canonicalPath } from "../../../platform/paths.ts";
import { readTextFile } from "../../../platform/text-file.ts";
import type { DiagnosticCollector } from "../diagnostic-collector.ts";
import { childrenOf, type DirectoryEntry } from "./directory.ts";

const IGNORE_FILES = [".gitignore", ".ignore", ".fdignore"];
/** Far deeper than any collection of skills; it ends a search that a link has led into a large tree. */
const DEEPEST = 8;

interface IgnoreRules {
  folder: string;
  matcher: Ignore;
}

export function isSkillFile(path: string): boolean {
  return basename(path).toLowerCase() === "skill.md";
}

/** Each SKILL.md below `root`, with the loose Markdown files that may be skills: those at the top, or else those below it. */
export function findSkillFiles(root: string, loose: "top" | "below", problems: DiagnosticCollector): string[] {
  const visited = new Set<string>();
  const visit = (folder: string, depth: number, inherited: IgnoreRules[]): string[] => {
    const real = canonicalPath(folder);
    if (visited.has(real) || depth > DEEPEST) return [];
    visited.add(real);
    const children = problems.attempt(folder, () => childrenOf(folder)) ?? [];
    const own = children.find((child) => !child.isDirectory && isSkillFile(child.path));
    if (own) return isIgnored(own, inherited) ? [] : [own.path];

    const rules = [...inherited, ...(problems.attempt(folder, () => ignoreRulesIn(folder)) ?? [])];
    const takesLoose = (depth === 0) === (loose === "top");
    return children.flatMap((child) => {
      if (isIgnored(child, rules)) return [];
      if (child.isDirectory) return visit(child.path, depth + 1, rules);
      return takesLoose && /\.md$/i.test(child.path) ? [child.path] : [];
    });
  };
  return visit(root, 0, []);
}

function ignoreRulesIn(folder: string): IgnoreRules[] {
  const texts = IGNORE_FILES.flatMap((name) => readTextFile(join(folder, name)) ?? []);
  if (texts.length === 0) return [];
  const { ignore } = require("./ignore-library.ts") as typeof import("./ignore-library.ts");
  return [{ folder, matcher: ignore().add(texts.join("\n")) }];
}

/** As in git, the nearest file that has a rule for a path decides. */
function isIgnored({ path, isDirectory }: DirectoryEntry, rules: IgnoreRules[]): boolean {
  const verdicts = rules.map(({ folder, matcher }) => matcher.test(relative(folder, path) + (isDirectory ? "/" : "")));
  return verdicts.findLast(({ ignored, unignored }) => ignored || unignored)?.ignored ?? false;
}
