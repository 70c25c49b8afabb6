import { join } from "node:path";
import { projectDir } from "../../../platform/paths.ts";
import type { PackageEntry } from "../../config/settings.ts";
import type { SettingsLayer } from "../../config/settings-layer.ts";
import type { DiagnosticCollector } from "../diagnostic-collector.ts";
import { adjust, passesFilter } from "../discovery/patterns.ts";
import type { ResourceRoots } from "../discovery/roots.ts";
import { listIn } from "../source-info.ts";
import { findInstalled, type Installed } from "./locations.ts";
import { identityOf, type PackageSource, parsePackageSource, withoutCredentials } from "./source.ts";

export type PackageScope = "user" | "project";
export type FullEntry = Exclude<PackageEntry, string>;

/** A package that the settings name. */
export interface ConfiguredPackage {
  source: PackageSource;
  scope: PackageScope;
  /** Its item in the settings. */
  entry: FullEntry;
  /** The folder of the settings file that holds the item. */
  listedIn: string;
  /** Stronger items with `autoload: false`, which only turn some of its files on or off. Weakest first. */
  deltas: FullEntry[];
  installed: Installed | undefined;
  /** The kinds of resource that it may hold. */
  kinds: readonly string[];
}

/** The folder that a scope's settings are saved in, and its packages installed under. */
export function homeOf(scope: PackageScope, { cwd, agentDir }: ResourceRoots): string {
  return scope === "project" ? projectDir(cwd) : agentDir;
}

export function fullEntryOf(item: PackageEntry): FullEntry {
  return typeof item === "string" ? { source: item } : item;
}

/** Strongest first, and one for each identity. */
export function configuredPackages(
  layers: readonly SettingsLayer[],
  roots: ResourceRoots,
  problems: DiagnosticCollector,
): ConfiguredPackage[] {
  const packages = new Map<string, ConfiguredPackage>();
  for (const { scope: layerScope, directory, values } of layers.toReversed()) {
    const scope = layerScope === "project" ? "project" : "user";
    const homes = scope === "project" ? roots.projectDirs : roots.agentDirs;
    const add = (entry: FullEntry): void => {
      const source = parsePackageSource(entry.source, directory);
      const stronger = packages.get(identityOf(source));
      if (stronger && stronger.entry.autoload !== false) return;
      const deltas = stronger ? [stronger.entry, ...stronger.deltas] : [];
      const installed = findInstalled(source, homes, scope === "user");
      packages.set(identityOf(source), {
        source,
        scope,
        entry,
        listedIn: directory,
        deltas,
        installed,
        kinds: roots.kinds,
      });
    };
    for (const item of values.packages) {
      problems.attempt(join(directory, "settings.json"), () => add(fullEntryOf(item)), "error");
    }
  }
  return [...packages.values()];
}

/** Whether the settings let one of a package's files load. */
export function isEnabled(configured: ConfiguredPackage, root: string, kind: string, path: string): boolean {
  const { entry, deltas } = configured;
  // A package that is turned off is so for the kinds that only an installed extension knows, too.
  const filter = listIn(entry, kind) ?? (mayLoad(configured) ? undefined : []);
  const byDefault = entry.autoload !== false;
  const enabled = filter && byDefault ? passesFilter(path, root, filter) : adjust(path, root, filter, byDefault);
  return deltas.reduce((soFar, delta) => adjust(path, root, listIn(delta, kind), soFar), enabled);
}

/** False when the settings rule out every file of these kinds, whatever the package holds. */
export function mayLoad({ entry, deltas, kinds: all }: ConfiguredPackage, kinds = all): boolean {
  return kinds.some(
    (kind) =>
      (entry.autoload !== false && listIn(entry, kind)?.length !== 0) ||
      [entry, ...deltas].some((each) => listIn(each, kind)?.some((item) => item.startsWith("+"))),
  );
}

/** For a package that is missing, or installed at another version. */
export function describeMissing({ source, entry, scope, installed }: ConfiguredPackage): string {
  const name = withoutCredentials(entry.source);
  const command = (verb: string, what: string): string => `"atomic ${verb} ${what}${scope === "project" ? " -l" : ""}"`;
  if (source.kind === "local") {
    return `The package ${source.path} does not exist. Put it back, or run ${command("remove", source.path)}.`;
  }
  if (installed)
    return `The installed version does not match ${name}, but was loaded. Run ${command("install", name)}.`;
  return `The package ${name} is not installed. Run ${command("install", name)}, or ${command("remove", name)}.`;
}
