// Every resource file that the settings, the standard folders and the packages offer, strongest first.

import { join, relative } from "node:path";
import { isDirectory } from "../../../platform/paths.ts";
import { uniqueBy } from "../../../platform/unique.ts";
import type { SettingsLayer } from "../../config/settings-layer.ts";
import type { DiagnosticCollector } from "../diagnostic-collector.ts";
import {
  type ConfiguredPackage,
  configuredPackages,
  describeMissing,
  isEnabled,
  mayLoad,
} from "../packages/configured.ts";
import { contentsOf } from "../packages/contents.ts";
import { withoutCredentials } from "../packages/source.ts";
import { byKind, type Provenance, type ResourceKind, type SourceInfo } from "../source-info.ts";
import { adjust, isOverridePattern } from "./patterns.ts";
import { projectSharedFolders, type ResourceRoots, userSharedSkills } from "./roots.ts";
import { Scanner } from "./scan.ts";
import { findSkillFiles } from "./skill-files.ts";

export interface Candidate {
  sourceInfo: SourceInfo;
  /** False when the settings turn it off. */
  enabled: boolean;
}

export type Candidates = Record<ResourceKind, Candidate[]>;

interface Scope {
  name: "user" | "project";
  /** Strongest first, as are the layers. */
  folders: readonly string[];
  layers: readonly SettingsLayer[];
  sharedFolders(kind: "skills" | "prompts"): string[];
}

export class Discovery {
  readonly #roots: ResourceRoots;
  readonly #layers: readonly SettingsLayer[];
  readonly #problems: DiagnosticCollector;

  constructor(roots: ResourceRoots, layers: readonly SettingsLayer[], problems: DiagnosticCollector) {
    this.#roots = roots;
    this.#layers = layers;
    this.#problems = problems;
  }

  /** Only the `wanted` kinds are looked for, so that a fault among the others stops nothing. */
  candidates(wanted: (kind: ResourceKind) => boolean = () => true): Candidates {
    const packages = configuredPackages(this.#layers, this.#roots, this.#problems);
    const offers = packages.flatMap((each) => this.#offerOf(each) ?? []);
    return byKind((kind) => {
      if (!wanted(kind)) return [];
      return [
        ...this.#scopes().flatMap((scope) => this.#topLevel(kind, scope)),
        ...offers.flatMap((offer) => offer[kind]),
      ];
    });
  }

  #scopes(): Scope[] {
    const { cwd, trusted, projectDirs, agentDirs } = this.#roots;
    const layers = (scope: SettingsLayer["scope"]): SettingsLayer[] =>
      this.#layers.filter((layer) => layer.scope === scope).toReversed();
    return [
      {
        name: "project",
        folders: projectDirs,
        layers: layers("project"),
        sharedFolders: (kind) => (trusted ? projectSharedFolders(cwd, kind) : []),
      },
      {
        name: "user",
        folders: agentDirs,
        layers: layers("global"),
        sharedFolders: (kind) => (kind === "skills" ? [userSharedSkills()] : []),
      },
    ];
  }

  #topLevel(kind: ResourceKind, scope: Scope): Candidate[] {
    const from = (source: string, baseDir: string, paths: string[]): SourceInfo[] =>
      paths.map((path) => ({ path, source, scope: scope.name, origin: "top-level", baseDir }));
    const scanner = new Scanner(kind, this.#problems);
    const listed = scope.layers.flatMap(({ directory, values }) =>
      values[kind].flatMap((item) =>
        isOverridePattern(item) ? [] : from("local", directory, scanner.item(item, directory)),
      ),
    );
    const standard = scope.folders.flatMap((folder) => from("auto", folder, scanner.folder(join(folder, kind))));
    const filesIn = (folder: string): string[] =>
      kind === "skills" ? findSkillFiles(folder, "below", this.#problems) : scanner.item("**/*.md", folder);
    const shared = (kind === "skills" || kind === "prompts" ? scope.sharedFolders(kind) : [])
      .filter(isDirectory)
      .flatMap((folder) => from("auto", join(folder, ".."), filesIn(folder)));

    return [...listed, ...withoutLegacyCopies(standard), ...withoutLegacyCopies(shared)].map((sourceInfo) => ({
      sourceInfo,
      enabled: scope.layers.reduceRight(
        (enabled, { directory, values }) => adjust(sourceInfo.path, directory, values[kind], enabled),
        true,
      ),
    }));
  }

  #offerOf(configured: ConfiguredPackage): Candidates | undefined {
    const { installed, scope, entry } = configured;
    if (!installed?.fits && mayLoad(configured)) {
      const severity = !installed && mayLoad(configured, ["extensions"]) ? "error" : "warning";
      this.#problems.add(severity, withoutCredentials(entry.source), describeMissing(configured));
    }
    if (!installed) return undefined;
    const { root } = installed;
    const contents = this.#problems.attempt(root, () => contentsOf(root, this.#problems), "error");
    const provenance: Provenance = {
      source: withoutCredentials(entry.source),
      scope,
      origin: "package",
      baseDir: root,
    };
    return byKind((kind) =>
      (contents?.[kind] ?? []).map((path) => ({
        sourceInfo: { path, ...provenance },
        enabled: isEnabled(configured, root, kind, path),
      })),
    );
  }
}

/** Someone who has copied a file from one agent's folder to another's means it to load once. */
function withoutLegacyCopies(files: SourceInfo[]): SourceInfo[] {
  return uniqueBy(files, ({ path, baseDir = "" }) => relative(baseDir, path));
}
