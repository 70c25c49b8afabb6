import { dirname, join } from "node:path";
import { isDirectory, statusOf } from "../../../platform/paths.ts";
import type { DiagnosticCollector } from "../diagnostic-collector.ts";
import { findFile } from "../discovery/directory.ts";
import { indexOf, Scanner } from "../discovery/scan.ts";
import { isSkillFile } from "../discovery/skill-files.ts";
import { CORE_KINDS, listIn } from "../source-info.ts";
import { readManifest } from "./manifest.ts";

export interface ResourceFile {
  kind: string;
  path: string;
}

export function filesOfKind(kind: string, paths: readonly string[]): ResourceFile[] {
  return paths.map((path) => ({ kind, path }));
}

/** The files that a package offers: those of its manifest, or else those in folders of the usual names. */
export function contentsOf(root: string, kinds: readonly string[], problems: DiagnosticCollector): ResourceFile[] {
  if (!isDirectory(root)) return filesOfKind(isSkillFile(root) ? "skills" : "extensions", [root]);
  const manifest = readManifest(root);
  const ofKind = (kind: string): string[] => {
    const scanner = new Scanner(kind, problems);
    if (manifest) return scanner.manifest(listIn(manifest, kind) ?? [], root);
    // Atomic's packages name some folders in the singular.
    const folders = new Set(CORE_KINDS.includes(kind) ? [kind] : [kind, kind.replace(/s$/, "")]);
    const paths = [...folders].flatMap((name) => scanner.folder(join(root, name)));
    return kind === "extensions" && paths.length === 0 ? indexOf(root) : paths;
  };
  const usual = kinds.flatMap((kind) => filesOfKind(kind, ofKind(kind)));
  if (manifest) return usual;
  const path = findFile(join(root, "SKILL.md"));
  // A skill's scripts are for the model to run, and must not be taken for extensions.
  const isPackage = ["package.json", "extensions", "skills"].some((name) => statusOf(join(root, name)));
  if (path) return [{ kind: "skills", path }, ...(isPackage ? usual : [])];
  // Beside a package.json, loose scripts are as likely to be its build tools.
  if (usual.length > 0 || statusOf(join(root, "package.json"))) return usual;
  const skills = new Scanner("skills", problems).folder(root).filter(isSkillFile);
  const scripts = new Scanner("extensions", problems)
    .folder(root)
    .filter((path) => !findFile(join(dirname(path), "SKILL.md")));
  return [...filesOfKind("extensions", scripts), ...filesOfKind("skills", skills)];
}
