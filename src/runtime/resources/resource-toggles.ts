// Turns single resources on and off, by writing `+path` and `-path` into one scope's settings.

import { basename, relative } from "node:path";
import { isInside } from "../../platform/paths.ts";
import type { SettingsLayer } from "../config/settings-layer.ts";
import type { SettingsManager } from "../config/settings-manager.ts";
import { DiagnosticCollector } from "./diagnostic-collector.ts";
import { type Candidate, Discovery } from "./discovery/candidates.ts";
import { namesFile } from "./discovery/patterns.ts";
import type { ResourceRoots } from "./discovery/roots.ts";
import { type ConfiguredPackage, configuredPackages, type PackageScope } from "./packages/configured.ts";
import { PackageList } from "./packages/package-list.ts";
import { RESOURCE_KINDS, type ResourceKind } from "./source-info.ts";

export interface Toggle extends Candidate {
  kind: ResourceKind;
}

type Mark = "+" | "-" | undefined;

export class ResourceToggles {
  readonly scope: PackageScope;
  readonly #settings: SettingsManager;
  readonly #roots: ResourceRoots;
  readonly #list: PackageList;

  constructor(settings: SettingsManager, scope: PackageScope, roots: ResourceRoots) {
    this.scope = scope;
    this.#settings = settings;
    this.#roots = scope === "project" ? roots : { ...roots, trusted: false, projectDirs: [] };
    this.#list = new PackageList(settings, scope, roots);
  }

  get path(): string {
    return this.#list.path;
  }

  /** A project's settings have a say over the user's packages, but not over the user's other files. */
  switches(): Toggle[] {
    const candidates = new Discovery(this.#roots, this.#layers, new DiagnosticCollector()).candidates();
    return RESOURCE_KINDS.flatMap((kind) => candidates[kind].map((candidate) => ({ ...candidate, kind }))).filter(
      ({ sourceInfo }) => sourceInfo.origin === "package" || sourceInfo.scope === this.scope,
    );
  }

  /** A mark is written only where taking the old one away is not enough. */
  async set(target: Toggle, enabled: boolean): Promise<void> {
    await this.#mark(target, undefined);
    const now = this.switches().find((each) => isSameToggle(each, target));
    if (now?.enabled !== enabled) await this.#mark(target, enabled ? "+" : "-");
  }

  get #layers(): SettingsLayer[] {
    return this.#settings.layers.filter(({ scope }) => scope === "global" || this.scope === "project");
  }

  #mark(target: Toggle, mark: Mark): Promise<void> {
    const { origin, baseDir } = target.sourceInfo;
    const owner = configuredPackages(this.#layers, this.#roots, new DiagnosticCollector()).find(
      ({ installed }) => origin === "package" && installed?.root === baseDir,
    );
    return owner && baseDir ? this.#markInPackage(owner, baseDir, target, mark) : this.#markAtTop(target, mark);
  }

  #markAtTop({ kind, sourceInfo }: Toggle, mark: Mark): Promise<void> {
    const { home } = this.#list;
    const portable = isInside(this.scope === "project" ? this.#roots.cwd : home, sourceInfo.path);
    const name = portable ? routeTo(sourceInfo.path, home) : sourceInfo.path;
    const written = (): string[] => this.#layers.find(({ directory }) => directory === home)?.values[kind] ?? [];
    return this.#settings.update(this.scope === "project" ? "project" : "global", (file) => {
      const items = Array.isArray(file[kind]) ? file[kind] : written();
      const changed = [...withoutMarks(items, sourceInfo.path, home), ...(mark ? [mark + name] : [])];
      return { ...file, [kind]: changed.length > 0 ? changed : undefined };
    });
  }

  #markInPackage(owner: ConfiguredPackage, root: string, { kind, sourceInfo }: Toggle, mark: Mark): Promise<void> {
    const delta = { source: this.#list.spell(owner.source, owner.entry.source), autoload: false };
    return this.#list.change(owner.source, (entry = delta) => {
      const items = entry[kind];
      // An empty filter lets nothing through, but one of only marks would start from everything.
      const kept = items?.length === 0 ? ["!**"] : withoutMarks(items ?? [], sourceInfo.path, root);
      const marked = [...kept, ...(mark ? [mark + routeTo(sourceInfo.path, root)] : [])];
      const changed = { ...entry, [kind]: marked.length > 0 ? marked : undefined };
      const saysNothing = owner.listedIn !== this.#list.home && RESOURCE_KINDS.every((each) => !changed[each]);
      return saysNothing ? undefined : changed;
    });
  }
}

function isSameToggle(a: Toggle, b: Toggle): boolean {
  return a.kind === b.kind && a.sourceInfo.path === b.sourceInfo.path;
}

function withoutMarks(items: readonly string[], path: string, baseDir: string): string[] {
  return items.filter((item) => !(/^[+-]/.test(item) && namesFile(item.slice(1), path, baseDir)));
}

function routeTo(path: string, baseDir: string): string {
  return relative(baseDir, path).replaceAll("\\", "/") || `../${basename(path)}`;
}
