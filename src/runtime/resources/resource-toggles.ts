// Turns single resources on and off, by writing `+path` and `-path` into one scope's settings.

import { basename, relative } from "node:path";
import { isInside } from "../../platform/paths.ts";
import type { SettingsLayer } from "../config/settings-layer.ts";
import { DiagnosticCollector } from "./diagnostic-collector.ts";
import { type Candidate, Discovery } from "./discovery/candidates.ts";
import { namesFile } from "./discovery/patterns.ts";
import type { ResourceRoots } from "./discovery/roots.ts";
import { type ConfiguredPackage, configuredPackages, type FullEntry } from "./packages/configured.ts";
import { PackageList } from "./packages/package-list.ts";
import { listIn } from "./source-info.ts";

export type Toggle = Candidate;

type Mark = "+" | "-" | undefined;

export class ResourceToggles extends PackageList {
  /** A project's settings have a say over the user's packages, but not over the user's other files. */
  switches(): Toggle[] {
    return new Discovery(this.visibleRoots, this.layers, new DiagnosticCollector())
      .candidates()
      .filter(({ sourceInfo }) => sourceInfo.origin === "package" || sourceInfo.scope === this.scope);
  }

  /** A mark is written only where taking the old one away is not enough. */
  async set(target: Toggle, enabled: boolean): Promise<void> {
    await this.mark(target, undefined);
    const now = this.switches().find(
      ({ kind, sourceInfo }) => kind === target.kind && sourceInfo.path === target.sourceInfo.path,
    );
    if (now?.enabled !== enabled) await this.mark(target, enabled ? "+" : "-");
  }

  private get visibleRoots(): ResourceRoots {
    return this.scope === "project" ? this.roots : { ...this.roots, trusted: false, projectDirs: [] };
  }

  private get layers(): SettingsLayer[] {
    return this.settings.layers.filter(({ scope }) => scope === "global" || this.scope === "project");
  }

  private mark(target: Toggle, mark: Mark): Promise<void> {
    const { origin, baseDir } = target.sourceInfo;
    const owner = configuredPackages(this.layers, this.visibleRoots, new DiagnosticCollector()).find(
      ({ installed }) => origin === "package" && installed?.root === baseDir,
    );
    return owner && baseDir ? this.markInPackage(owner, baseDir, target, mark) : this.markAtTop(target, mark);
  }

  private markAtTop({ kind, sourceInfo }: Toggle, mark: Mark): Promise<void> {
    const { home } = this;
    const portable = isInside(this.scope === "project" ? this.roots.cwd : home, sourceInfo.path);
    const name = portable ? routeTo(sourceInfo.path, home) : sourceInfo.path;
    // A list under an older spelling is known only to the layer.
    const written = listIn(this.layers.find(({ directory }) => directory === home)?.raw ?? {}, kind) ?? [];
    return this.update((file) => {
      const items = Array.isArray(file[kind]) ? file[kind] : written;
      const changed = [...withoutMarks(items, sourceInfo.path, home), ...(mark ? [mark + name] : [])];
      return { ...file, [kind]: changed.length > 0 ? changed : undefined };
    });
  }

  private markInPackage(
    owner: ConfiguredPackage,
    root: string,
    { kind, sourceInfo }: Toggle,
    mark: Mark,
  ): Promise<void> {
    const delta = { source: this.spell(owner.source, owner.entry.source), autoload: false };
    return this.change(owner.source, (entry = delta) => {
      const items = listIn(entry, kind);
      // An empty filter lets nothing through, but one of only marks would start from everything.
      const kept = items?.length === 0 ? ["!**"] : withoutMarks(items ?? [], sourceInfo.path, root);
      const marked = [...kept, ...(mark ? [mark + routeTo(sourceInfo.path, root)] : [])];
      const changed: FullEntry = { ...entry, [kind]: marked.length > 0 ? marked : undefined };
      const saysNothing = owner.listedIn !== this.home && owner.kinds.every((each) => !changed[each]);
      return saysNothing ? undefined : changed;
    });
  }
}

function withoutMarks(items: readonly string[], path: string, baseDir: string): string[] {
  return items.filter((item) => !(/^[+-]/.test(item) && namesFile(item.slice(1), path, baseDir)));
}

function routeTo(path: string, baseDir: string): string {
  return relative(baseDir, path).replaceAll("\\", "/") || `../${basename(path)}`;
}
