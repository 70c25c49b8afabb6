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
import { reportDiagnostic, tellUser } from "../process.ts";

const OPTIONS = {
  help: { type: "boolean", short: "h" },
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

const ALWAYS_ALLOWED = ["help", "approve", "no-approve"];
const TRUST_HELP =
  "  -a, --approve      Trust this project for this command\n  -na, --no-approve  Ignore this project's packages";

export type Flags = ReturnType<typeof parseArgs<{ options: typeof OPTIONS }>>["values"];

export interface PackageCommand {
  /** Its first line is the synopsis. */
  help: string;
  flags: readonly (keyof Flags)[];
  sources: "none" | "some" | "any";
  run(invocation: Invocation): Promise<number>;
}

export async function runPackageCommand(command: PackageCommand, argv: readonly string[]): Promise<number> {
  const wrong = (cause: string): UserError =>
    new UserError(`${cause}\nUsage: ${APP_NAME} ${command.help.split("\n")[0]}`);
  const { values: flags, positionals: sources } = parse(argv, wrong);
  if (flags.help) {
    say(`Usage: ${APP_NAME} ${command.help}\n${TRUST_HELP}`);
    return 0;
  }
  const foreign = Object.keys(flags).find((name) => ![...ALWAYS_ALLOWED, ...command.flags].includes(name));
  if (foreign) throw wrong(`--${foreign} is not an option of this command.`);
  if (command.sources === "none" && sources.length > 0) throw wrong(`"${sources[0]}" was not expected.`);
  if (command.sources === "some" && sources.length === 0) throw wrong("Name a package.");
  return command.run(new Invocation(flags, sources));
}

function parse(argv: readonly string[], wrong: (cause: string) => Error): { values: Flags; positionals: string[] } {
  try {
    const args = argv.map((word) => (word === "-na" ? "--no-approve" : word));
    return parseArgs({ args, options: OPTIONS, allowPositionals: true });
  } catch (error) {
    throw wrong(messageOf(error).replace(/\. .*/s, "."));
  }
}

export function say(text: string): void {
  process.stdout.write(`${sanitize(withoutCredentials(text))}\n`);
}

export class Invocation {
  readonly flags: Flags;
  readonly sources: readonly string[];
  readonly roots: ResourceRoots;
  readonly settings: SettingsManager;
  #interruption: AbortSignal | undefined;

  /** No extension is loaded to decide trust, so that a broken one can always be removed. */
  constructor(flags: Flags, sources: readonly string[]) {
    const [cwd, agentDir] = [process.cwd(), getAgentDir()];
    this.flags = flags;
    this.sources = sources;
    this.settings = settingsWithSavedTrust(cwd, agentDir, flags["no-approve"] ? false : flags.approve);
    this.roots = resourceRootsOf(cwd, agentDir, this.settings.projectTrusted);
  }

  /** Whether the project has a configuration folder that is being left out. */
  get withholdsProject(): boolean {
    const { trusted, cwd, agentDir } = this.roots;
    return !trusted && projectDirsToRead(cwd).some((folder) => isDirectory(folder) && !agentDir.startsWith(folder));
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
    if (this.withholdsProject) tellUser("This project is not trusted, so its packages are left out. Pass --approve.");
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
