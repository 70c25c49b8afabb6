import { dirname, join } from "node:path";
import { isDirectory, statusOf } from "../../../platform/paths.ts";
import type { DiagnosticCollector } from "../diagnostic-collector.ts";
import { findFile } from "../discovery/directory.ts";
import { indexOf, Scanner } from "../discovery/scan.ts";
import { isSkillFile } from "../discovery/skill-files.ts";
import { byKind, type ResourceKind } from "../source-info.ts";
import { readManifest } from "./manifest.ts";

export type PackageContents = Record<ResourceKind, string[]>;

/** The files that a package offers: those of its manifest, or else those in folders of the usual names. */
export function contentsOf(root: string, problems: DiagnosticCollector): PackageContents {
  const none = byKind<string[]>(() => []);
  if (!isDirectory(root)) return { ...none, [isSkillFile(root) ? "skills" : "extensions"]: [root] };
  const manifest = readManifest(root);
  if (manifest) return byKind((kind) => new Scanner(kind, problems).manifest(manifest[kind] ?? [], root));
  const usual = inUsualFolders(root, problems);
  const skill = findFile(join(root, "SKILL.md"));
  // A skill's scripts are for the model to run, and must not be taken for extensions.
  const isPackage = ["package.json", "extensions", "skills"].some((name) => statusOf(join(root, name)));
  if (skill) return isPackage ? { ...usual, skills: [skill, ...usual.skills] } : { ...none, skills: [skill] };
  // Beside a package.json, loose scripts are as likely to be its build tools.
  if (!isEmpty(usual) || statusOf(join(root, "package.json"))) return usual;
  const skills = new Scanner("skills", problems).folder(root).filter(isSkillFile);
  const scripts = new Scanner("extensions", problems).folder(root);
  return { ...usual, skills, extensions: scripts.filter((path) => !findFile(join(dirname(path), "SKILL.md"))) };
}

export function isEmpty(contents: PackageContents): boolean {
  return Object.values(contents).every((files) => files.length === 0);
}

function inUsualFolders(root: string, problems: DiagnosticCollector): PackageContents {
  const contents = byKind((kind) => new Scanner(kind, problems).folder(join(root, kind)));
  return {
    ...contents,
    extensions: contents.extensions.length > 0 ? contents.extensions : indexOf(root),
    workflows: [...contents.workflows, ...new Scanner("workflows", problems).folder(join(root, "workflow"))],
  };
}
