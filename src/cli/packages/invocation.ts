// What the package commands share: their options, the trust that applies, and an installer that talks to the user.

import { type ParseArgsOptionsConfig, parseArgs } from "node:util";
import { messageOf, UserError } from "../../platform/errors.ts";
import { getAgentDir, isDirectory, projectDirsToRead } from "../../platform/paths.ts";
import { APP_NAME } from "../../platform/product.ts";
import { sanitize } from "../../render/sanitize.ts";
import type { SettingsManager } from "../../runtime/config/settings-manager.ts";
import { settingsWithSavedTrust } from "../../runtime/config/trust.ts";
import { DiagnosticCollector } from "../../runtime/resources/diagnostic-collector.ts";
import { type ResourceRoots, resourceRootsOf } from "../../runtime/resources/discovery/roots.ts";
import {
  type ConfiguredPackage,
  configuredPackages,
  homeOf,
  type PackageScope,
} from "../../runtime/resources/packages/configured.ts";
import { Installer } from "../../runtime/resources/packages/install/installer.ts";
import { identityOf, parsePackageSource, withoutCredentials } from "../../runtime/resources/packages/source.ts";
import { RESOURCE_KINDS } from "../../sdk/bundled-plugins.ts";
import { trustOverrideOf } from "../options.ts";
import { reportDiagnostic, tellUser } from "../process.ts";
import { stdout } from "../stdout.ts";

const OPTIONS = {
  approve: { type: "boolean", short: "a" },
  "no-approve": { type: "boolean" },
  local: { type: "boolean", short: "l" },
  force: { type: "boolean" },
  all: { type: "boolean" },
  self: { type: "boolean" },
  models: { type: "boolean" },
  extensions: { type: "boolean" },
  extension: { type: "string", multiple: true },
} satisfies ParseArgsOptionsConfig;

type SourceCount = "none" | "some" | "any";
type Parsed = ReturnType<typeof parseArgs<{ options: typeof OPTIONS; allowPositionals: true }>>;

/** The first line of `text` is the synopsis. */
export function helpOf(text: string): string {
  return `Usage: ${APP_NAME} ${text}
  -a, --approve      Trust this project for this command
  -na, --no-approve  Ignore this project's packages`;
}

export function say(text: string): void {
  stdout.print(sanitize(withoutCredentials(text)));
}

/** A command takes the options that its help names. */
function parse(argv: readonly string[], help: string, sources: SourceCount): Parsed {
  try {
    const args = argv.map((word) => (word === "-na" ? "--no-approve" : word));
    const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
    const foreign = Object.keys(values).find((name) => !new RegExp(`--${name}\\b`).test(help));
    if (foreign) throw new UserError(`--${foreign} is not an option of this command.`);
    if (sources === "none" && positionals.length > 0) throw new UserError(`"${positionals[0]}" was not expected.`);
    if (sources === "some" && positionals.length === 0) throw new UserError("Name a package.");
    return { values, positionals };
  } catch (error) {
    // Only the first sentence of `parseArgs`'s own message applies here.
    const cause = error instanceof UserError ? error.message : messageOf(error).replace(/\. .*/s, ".");
    throw new UserError(`${cause}\n${help.split("\n")[0]}`);
  }
}

export class Invocation {
  readonly flags: Parsed["values"];
  readonly sources: readonly string[];
  readonly roots: ResourceRoots;
  readonly settings: SettingsManager;
  #interruption: AbortSignal | undefined;

  /** No extension is loaded to decide trust, so that a broken one can always be removed. */
  constructor(argv: readonly string[], help: string, sources: SourceCount) {
    stdout.deferFailure();
    const [cwd, agentDir] = [process.cwd(), getAgentDir()];
    ({ values: this.flags, positionals: this.sources } = parse(argv, help, sources));
    this.settings = settingsWithSavedTrust(cwd, agentDir, trustOverrideOf(this.flags));
    this.roots = resourceRootsOf(cwd, agentDir, this.settings.projectTrusted, RESOURCE_KINDS);
  }

  /** The scope to change. The folders of an untrusted project could lead anywhere, so nothing is written in them. */
  scope(): PackageScope {
    if (!this.flags.local) return "user";
    if (!this.roots.trusted && projectDirsToRead(this.roots.cwd).some(isDirectory)) {
      throw new UserError(`This project is not trusted. Pass --approve, or start ${APP_NAME} here and type /trust.`);
    }
    return "project";
  }

  /** Those of one scope, as if there were no other. */
  packagesOf(scope: PackageScope): ConfiguredPackage[] {
    const layers = this.settings.layers.filter((layer) => (layer.scope === "project") === (scope === "project"));
    return configuredPackages(layers, this.roots, new DiagnosticCollector());
  }

  /** Says what is wrong with the settings, since it may hide a package. Returns the exit code. */
  reportProblems(): number {
    const problems = new DiagnosticCollector(this.settings.diagnostics);
    configuredPackages(this.settings.layers, this.roots, problems);
    problems.diagnostics.forEach(reportDiagnostic);
    const { trusted, cwd, agentDir } = this.roots;
    if (!trusted && projectDirsToRead(cwd).some((folder) => isDirectory(folder) && !agentDir.startsWith(folder))) {
      tellUser("This project is not trusted, so its packages are left out. Pass --approve.");
    }
    return problems.diagnostics.some(({ type }) => type === "error") ? 1 : 0;
  }

  installerFor(scope: PackageScope, force = this.flags.force): Installer {
    this.#interruption ??= interruption();
    return new Installer(homeOf(scope, this.roots), {
      settings: this.settings.values,
      signal: this.#interruption,
      force,
      mayAsk: process.stdin.isTTY === true,
      report: tellUser,
    });
  }
}

/** The first signal lets an install tidy up after itself. */
function interruption(): AbortSignal {
  const controller = new AbortController();
  const abort = (): void => controller.abort(new UserError("Interrupted."));
  process.once("SIGINT", abort).once("SIGTERM", abort);
  return controller.signal;
}

/** The packages that a word on the command line stands for: a source at any version, or an npm package's bare name. */
export function packagesNamed(word: string, among: readonly ConfiguredPackage[], cwd: string): ConfiguredPackage[] {
  const identity = identityOf(parsePackageSource(word, cwd));
  const same = among.filter(({ source }) => identityOf(source) === identity);
  if (same.length > 0) return same;
  return among.filter(({ source, entry }) => entry.source === word || identityOf(source) === `npm:${word}`);
}

export function noSuchPackage(word: string, remedy = 'See "atomic list".'): UserError {
  return new UserError(`${withoutCredentials(word)} is not in the list of packages. ${remedy}`);
}
