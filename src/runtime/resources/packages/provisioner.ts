// Before resources are looked for: installs what the settings name and the disk lacks, and fetches what `-e` names.

import { type Diagnostic, messageOf, tryOr } from "../../../platform/errors.ts";
import type { SettingsManager } from "../../config/settings-manager.ts";
import { DiagnosticCollector } from "../diagnostic-collector.ts";
import type { ResourceRoots } from "../discovery/roots.ts";
import { configuredPackages, homeOf, mayLoad } from "./configured.ts";
import { installedIn, installPathOf, temporaryInstallDir } from "./locations.ts";
import { isPinned, parsePackageSource, type RemoteSource, withoutCredentials } from "./source.ts";

/** For one package. Somebody is waiting to start work. */
const TIME_LIMIT_MS = 180_000;
/** For one that is there already, and would do as it is. */
const REFRESH_LIMIT_MS = 20_000;

interface Need {
  written: string;
  source: RemoteSource;
  home: string;
  /** A copy that fits is there, but there may be a newer one. */
  refresh: boolean;
}

export class Provisioner {
  /** By install path, with what went wrong. */
  private readonly attempts = new Map<string, Diagnostic | undefined>();
  private wasTrusted: boolean | undefined;

  constructor(
    private readonly settings: SettingsManager,
    private readonly onProgress?: (step: string | undefined) => void,
  ) {}

  get failures(): Diagnostic[] {
    return [...this.attempts.values()].flatMap((failure) => failure ?? []);
  }

  async provide(roots: ResourceRoots, wanted: { configured: boolean; given: readonly string[] }): Promise<void> {
    // Start-up comes here before trust is settled and again after, and should not wait twice for one package.
    if (roots.trusted === this.wasTrusted) this.attempts.clear();
    this.wasTrusted = roots.trusted;
    const needs = [...trialNeeds(wanted.given, roots), ...(wanted.configured ? this.configuredNeeds(roots) : [])];
    for (const need of needs) {
      const path = installPathOf(need.source, need.home);
      if (!this.attempts.has(path)) this.attempts.set(path, await this.meet(need));
    }
  }

  private configuredNeeds(roots: ResourceRoots): Need[] {
    return configuredPackages(this.settings.layers, roots, new DiagnosticCollector()).flatMap((configured) => {
      const { source, installed, entry, scope } = configured;
      if (source.kind === "local" || installed?.fits || !mayLoad(configured)) return [];
      return { written: entry.source, source, home: homeOf(scope, roots), refresh: false };
    });
  }

  private async meet({ written, source, home, refresh }: Need): Promise<Diagnostic | undefined> {
    const name = withoutCredentials(written);
    this.onProgress?.(refresh ? `Looking for a newer ${name}…` : `Installing ${name}…`);
    try {
      const { Installer } = await import("./install/installer.ts");
      const signal = AbortSignal.timeout(refresh ? REFRESH_LIMIT_MS : TIME_LIMIT_MS);
      const installer = new Installer(home, { settings: this.settings.values, signal, mayAsk: false });
      await (refresh ? installer.update(source) : installer.ensure(source));
      return undefined;
    } catch (error) {
      const outcome = refresh ? "could not be updated, so the installed copy is used" : "could not be installed";
      return { type: "warning", message: `${name} ${outcome}: ${messageOf(error)}` };
    } finally {
      this.onProgress?.(undefined);
    }
  }
}

/** A source that cannot be parsed is reported when resources are looked for. */
function trialNeeds(given: readonly string[], { cwd, agentDir }: ResourceRoots): Need[] {
  return given.flatMap((written) => {
    const source = tryOr(() => parsePackageSource(written, cwd));
    if (!source || source.kind === "local") return [];
    const home = temporaryInstallDir(source, agentDir);
    const refresh = installedIn(home, source) !== undefined;
    return refresh && isPinned(source) ? [] : { written, source, home, refresh };
  });
}
