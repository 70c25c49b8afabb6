// Every resource file that the settings, the standard folders and the packages offer, strongest first.

import { join, relative } from "node:path";
import { isDirectory } from "../../../platform/paths.ts";
import { uniqueBy } from "../../../platform/unique.ts";
import type { SettingsLayer } from "../../config/settings-layer.ts";
import type { DiagnosticCollector } from "../diagnostic-collector.ts";
import * as packages from "../packages/configured.ts";
import { contentsOf } from "../packages/contents.ts";
import { withoutCredentials } from "../packages/source.ts";
import { listIn, type SourceInfo } from "../source-info.ts";
import { adjust, isOverridePattern } from "./patterns.ts";
import { projectSharedFolders, type ResourceRoots, userSharedSkills } from "./roots.ts";
import { Scanner } from "./scan.ts";
import { findSkillFiles } from "./skill-files.ts";

export interface Candidate {
  kind: string;
  sourceInfo: SourceInfo;
  /** False when the settings turn it off. */
  enabled: boolean;
}

export class Discovery {
  constructor(
    private readonly roots: ResourceRoots,
    private readonly layers: readonly SettingsLayer[],
    private readonly problems: DiagnosticCollector,
  ) {}

  /** Only `kinds` are looked for, so that a fault among the others stops nothing. */
  candidates(kinds = this.roots.kinds): Candidate[] {
    const configured = packages.configuredPackages(this.layers, this.roots, this.problems);
    const layout = [...new Set([...this.roots.kinds, ...kinds])];
    const offered = configured.flatMap((each) => this.offerOf(each, layout));
    return kinds.flatMap((kind) => [
      ...this.topLevel(kind, "project"),
      ...this.topLevel(kind, "user"),
      ...offered.filter((candidate) => candidate.kind === kind),
    ]);
  }

  private topLevel(kind: string, scope: packages.PackageScope): Candidate[] {
    const { cwd, trusted, projectDirs, agentDirs } = this.roots;
    const isProject = scope === "project";
    const layers = this.layers.filter((layer) => (layer.scope === "project") === isProject);
    const scanner = new Scanner(kind, this.problems);
    const from = (source: string, baseDir: string, paths: string[]): SourceInfo[] =>
      paths.map((path) => ({ path, source, scope, origin: "top-level", baseDir }));

    const listed = layers.toReversed().flatMap(({ directory, raw }) => {
      const items = listIn(raw, kind)?.filter((item) => !isOverridePattern(item)) ?? [];
      return items.flatMap((item) => from("local", directory, scanner.item(item, directory)));
    });
    const standard = (isProject ? projectDirs : agentDirs).flatMap((folder) =>
      from("auto", folder, scanner.folder(join(folder, kind))),
    );
    const ofProject = isProject && trusted ? projectSharedFolders(cwd, kind) : [];
    const ofUser = !isProject && kind === "skills" ? [userSharedSkills()] : [];
    const shared = [...ofProject, ...ofUser].filter(isDirectory).flatMap((folder) => {
      const paths =
        kind === "skills" ? findSkillFiles(folder, "below", this.problems) : scanner.item("**/*.md", folder);
      return from("auto", join(folder, ".."), paths);
    });

    const isEnabled = (path: string): boolean =>
      layers.reduce((enabled, { directory, raw }) => adjust(path, directory, listIn(raw, kind), enabled), true);
    const all = [...listed, ...withoutLegacyCopies(standard), ...withoutLegacyCopies(shared)];
    return all.map((sourceInfo) => ({ kind, sourceInfo, enabled: isEnabled(sourceInfo.path) }));
  }

  private offerOf(configured: packages.ConfiguredPackage, kinds: readonly string[]): Candidate[] {
    const { installed, scope } = configured;
    const source = withoutCredentials(configured.entry.source);
    if (!installed?.fits && packages.mayLoad(configured)) {
      const severity = !installed && packages.mayLoad(configured, ["extensions"]) ? "error" : "warning";
      this.problems.add(severity, source, packages.describeMissing(configured));
    }
    if (!installed) return [];
    const { root } = installed;
    const files = this.problems.attempt(root, () => contentsOf(root, kinds, this.problems), "error") ?? [];
    return files.map(({ kind, path }) => ({
      kind,
      sourceInfo: { path, source, scope, origin: "package", baseDir: root },
      enabled: packages.isEnabled(configured, root, kind, path),
    }));
  }
}

/** Someone who has copied a file from one agent's folder to another's means it to load once. */
function withoutLegacyCopies(files: SourceInfo[]): SourceInfo[] {
  return uniqueBy(files, ({ path, baseDir = "" }) => relative(baseDir, path));
}
