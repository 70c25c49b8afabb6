// Every resource file that the settings, the standard folders, the packages and this run offer, strongest first.

import { join, relative } from "node:path";
import { UserError } from "../../../platform/errors.ts";
import { isDirectory, statusOf } from "../../../platform/paths.ts";
import { uniqueBy } from "../../../platform/unique.ts";
import type { SettingsLayer } from "../../config/settings-layer.ts";
import type { DiagnosticCollector } from "../diagnostic-collector.ts";
import * as packages from "../packages/configured.ts";
import { contentsOf, filesOfKind, type ResourceFile } from "../packages/contents.ts";
import { installedIn, temporaryInstallDir } from "../packages/locations.ts";
import { parsePackageSource, withoutCredentials } from "../packages/source.ts";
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
    /** What to look for in a package. An installed extension may ask for more than `roots` knows. */
    private readonly kinds = roots.kinds,
  ) {}

  /** Only the `wanted` kinds are looked for, so that a fault among the others stops nothing. */
  candidates(wanted = this.kinds): Candidate[] {
    const configured = packages.configuredPackages(this.layers, this.roots, this.problems);
    const offered = configured.flatMap((each) => this.offerOf(each));
    return wanted.flatMap((kind) => [
      ...this.topLevel(kind, "project"),
      ...this.topLevel(kind, "user"),
      ...offered.filter((candidate) => candidate.kind === kind),
    ]);
  }

  /** Paths for this run alone, by kind. Each of `extensions` may be a whole package, with resources of every kind. */
  given(source: string, { extensions = [], ...others }: Record<string, readonly string[] | undefined>): Candidate[] {
    const { problems, roots } = this;
    const named = Object.entries(others).flatMap(([kind, items = []]) =>
      items.flatMap((item) => filesOfKind(kind, new Scanner(kind, problems).item(item, roots.cwd))),
    );
    const packaged = extensions.flatMap(
      (item) => problems.attempt(withoutCredentials(item), () => this.packageAt(item), "error") ?? [],
    );
    const info = (path: string): SourceInfo => ({ path, source, scope: "temporary", origin: "top-level" });
    return [...named, ...packaged].map(({ kind, path }) => ({ kind, sourceInfo: info(path), enabled: true }));
  }

  private packageAt(item: string): ResourceFile[] {
    const source = parsePackageSource(item, this.roots.cwd);
    const root =
      source.kind === "local"
        ? source.path
        : installedIn(temporaryInstallDir(source, this.roots.agentDir), source)?.root;
    if (!root)
      throw new UserError(`${withoutCredentials(item)} has not been downloaded yet. Its first use needs the network.`);
    if (!statusOf(root)) throw new UserError(`There is no extension at ${root}. Check the path.`);
    const contents = contentsOf(root, this.kinds, this.problems);
    if (contents.length > 0) return contents;
    const extensions = new Scanner("extensions", this.problems).folder(root);
    if (extensions.length > 0) return filesOfKind("extensions", extensions);
    throw new UserError(`${root} holds no extension. Name a .ts or .js file, or its folder.`);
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

  private offerOf(configured: packages.ConfiguredPackage): Candidate[] {
    const { installed, scope } = configured;
    const source = withoutCredentials(configured.entry.source);
    if (!installed?.fits && packages.mayLoad(configured)) {
      const severity = !installed && packages.mayLoad(configured, ["extensions"]) ? "error" : "warning";
      this.problems.add(severity, source, packages.describeMissing(configured));
    }
    if (!installed) return [];
    const { root } = installed;
    const files = this.problems.attempt(root, () => contentsOf(root, this.kinds, this.problems), "error") ?? [];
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
