import { join } from "node:path";
import type { PackageEntry } from "../../config/settings.ts";
import type { SettingsLayer } from "../../config/settings-layer.ts";
import { statusOf } from "../discovery/directory.ts";
import { adjust, passesFilter } from "../discovery/patterns.ts";
import type { Places } from "../discovery/places.ts";
import type { Problems } from "../problems.ts";
import type { ResourceKind } from "../source-info.ts";
import { identityOf, installPathOf, type PackageSource, parsePackageSource } from "./source.ts";

type Filters = Exclude<PackageEntry, string>;

/** A package that the settings name. */
export interface ConfiguredPackage {
  source: PackageSource;
  scope: "user" | "project";
  /** Its item in the settings. */
  entry: Filters;
  /** A stronger item with `autoload: false`, which only turns some of its files on or off. */
  delta?: Filters;
  /** Undefined when it is not installed. */
  root: string | undefined;
}

/** Strongest first, and one for each identity. */
export function configuredPackages(
  layers: readonly SettingsLayer[],
  places: Places,
  problems: Problems,
): ConfiguredPackage[] {
  const packages = new Map<string, ConfiguredPackage>();
  for (const { scope, directory, values } of layers.toReversed()) {
    for (const item of values.packages) {
      const entry = typeof item === "string" ? { source: item } : item;
      const source = problems.attempt(
        join(directory, "settings.json"),
        () => parsePackageSource(entry.source, directory),
        "error",
      );
      if (!source) continue;
      const stronger = packages.get(identityOf(source));
      if (stronger && stronger.entry.autoload !== false) continue;
      const homes = scope === "project" ? places.projectDirs : places.agentDirs;
      const root = homes.map((home) => installPathOf(source, home)).find((path) => statusOf(path));
      packages.set(identityOf(source), {
        source,
        scope: scope === "project" ? scope : "user",
        entry,
        delta: stronger?.entry,
        root,
      });
    }
  }
  return [...packages.values()];
}

/** Whether the settings let one of a package's files load. */
export function isEnabled(
  { entry, delta }: ConfiguredPackage,
  root: string,
  kind: ResourceKind,
  path: string,
): boolean {
  const filter = entry[kind];
  const byDefault = entry.autoload !== false;
  const enabled = filter && byDefault ? passesFilter(path, root, filter) : adjust(path, root, filter ?? [], byDefault);
  return adjust(path, root, delta?.[kind] ?? [], enabled);
}
