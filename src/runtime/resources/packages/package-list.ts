// Changes the `packages` list in one scope's own settings file. pi's files are never written.

import { join, relative } from "node:path";
import { tryOr, UserError } from "../../../platform/errors.ts";
import { type JsonObject, readJsonObject } from "../../../platform/json-file.ts";
import { isInside } from "../../../platform/paths.ts";
import type { PackageEntry } from "../../config/settings.ts";
import { settingsLayerOf } from "../../config/settings-layer.ts";
import type { SettingsManager } from "../../config/settings-manager.ts";
import type { ResourceRoots } from "../discovery/roots.ts";
import { type FullEntry, fullEntryOf, homeOf, type PackageScope } from "./configured.ts";
import { identityOf, type PackageSource, parsePackageSource } from "./source.ts";

/** Gets the package's item, if it has one, and gives the item to keep. */
type EntryChange = (entry: FullEntry | undefined) => FullEntry | undefined;

export class PackageList {
  readonly home: string;

  constructor(
    protected readonly settings: SettingsManager,
    readonly scope: PackageScope,
    protected readonly roots: ResourceRoots,
  ) {
    this.home = homeOf(scope, roots);
  }

  get path(): string {
    return join(this.home, "settings.json");
  }

  /** Throws now what `change` would throw later. */
  check(): void {
    this.itemsOf(readJsonObject(this.path)?.packages);
  }

  /** How to write a source in this file. A path within a project stays relative, since the file is shared. */
  spell(source: PackageSource, written: string): string {
    if (source.kind !== "local") return written.trim();
    const portable = this.scope === "project" && isInside(this.roots.cwd, source.path);
    return portable ? relative(this.home, source.path).replaceAll("\\", "/") || "." : source.path;
  }

  /** The item keeps its place in the list, and whatever keys we do not know. */
  change(source: PackageSource, change: EntryChange): Promise<void> {
    const isOwn = (item: PackageEntry): boolean =>
      tryOr(() => identityOf(parsePackageSource(fullEntryOf(item).source, this.home))) === identityOf(source);
    return this.update((file) => {
      const items = this.itemsOf(file.packages);
      const own = items.find(isOwn);
      const changed = change(own === undefined ? undefined : fullEntryOf(own));
      const place = own === undefined ? items.length : items.indexOf(own);
      const others = items.filter((item) => !isOwn(item));
      return { ...file, packages: changed ? others.toSpliced(place, 0, shortFormOf(changed)) : others };
    });
  }

  /** Rewrites the whole file. */
  update(change: (file: JsonObject) => JsonObject): Promise<void> {
    return this.settings.update(this.scope === "project" ? "project" : "global", change);
  }

  private itemsOf(packages: unknown = []): PackageEntry[] {
    const { values, diagnostics } = settingsLayerOf("global", this.path, { packages });
    if (diagnostics[0]) throw new UserError(`${this.path}: ${diagnostics[0].message}`);
    return values.packages;
  }
}

function shortFormOf(entry: FullEntry): PackageEntry {
  return Object.values(entry).filter((value) => value !== undefined).length === 1 ? entry.source : entry;
}
