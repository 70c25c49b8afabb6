import { messageOf, UserError } from "../../platform/errors.ts";
import { APP_NAME } from "../../platform/product.ts";
import { type ConfiguredPackage, mayLoad } from "../../runtime/resources/packages/configured.ts";
import {
  identityOf,
  isPinned,
  parsePackageSource,
  withoutCredentials,
} from "../../runtime/resources/packages/source.ts";
import { applyProxy, reportFailure, tellUser } from "../process.ts";
import { helpOf, Invocation, noSuchPackage, packagesNamed, say } from "./invocation.ts";
import { requireOnline, updateSelf } from "./update-self.ts";

export const HELP = helpOf(`update [<source> | self] [--all | --extensions | --models] [--force]
With no arguments, updates ${APP_NAME} itself.

  <source>, --extension <source>   One package
  --extensions       Every package that is not pinned
  --self, self       ${APP_NAME} itself
  --all              The packages, then ${APP_NAME}
  --models           The providers' model lists
  --force            Reinstall ${APP_NAME}, or a named package even if it has been edited`);

const OWN_NAMES = ["self", APP_NAME];

/** One part that fails does not keep the others from being tried. */
export async function run(argv: string[]): Promise<number> {
  const invocation = new Invocation(argv, HELP, "any");
  const { flags, sources, settings } = invocation;
  const named = [...sources.filter((word) => !OWN_NAMES.includes(word)), ...(flags.extension ?? [])];
  const every = flags.all || flags.extensions;
  const askedForSelf = flags.all || flags.self || sources.some((word) => OWN_NAMES.includes(word));
  applyProxy(settings.values.httpProxy);

  const codes: number[] = [];
  if (every || named.length > 0) codes.push(await updatePackages(every ? [] : named, invocation));
  if (flags.models) codes.push(await updateModels().catch(reportFailure));
  if (askedForSelf || codes.length === 0) codes.push(await updateSelf(flags.force).then(() => 0, reportFailure));
  return Math.max(...codes);
}

async function updateModels(): Promise<number> {
  requireOnline("The model lists");
  const runtime = await (await import("../../providers/model-runtime.ts")).ModelRuntime.create();
  const [{ updated, errors }, servers] = await Promise.all([
    runtime.refresh({ force: true }),
    runtime.localServers.discover(),
  ]);
  for (const { name, baseUrl, models } of servers) say(`${name} at ${baseUrl}: ${models.length} listed.`);
  errors.forEach(tellUser);
  if (errors.length > 0) return 1;
  say(updated ? "The model lists were updated." : "The model lists are up to date.");
  return 0;
}

async function updatePackages(named: readonly string[], invocation: Invocation): Promise<number> {
  const all = [...invocation.packagesOf("user"), ...invocation.packagesOf("project")].filter(
    (each) => each.installed || mayLoad(each),
  );
  const codes = [invocation.reportProblems()];
  const chosen = named.length === 0 ? all : named.flatMap((word) => choose(word, all, invocation.roots.cwd));
  if (chosen.length === 0) say("There are no packages to update.");
  // `--all --force` is meant for the program, and must not cost the edits in every clone.
  const force = named.length > 0 && invocation.flags.force === true;
  for (const each of chosen) codes.push(await updatePackage(each, force, invocation).then(() => 0, reportFailure));
  return Math.max(...codes);
}

function choose(word: string, among: readonly ConfiguredPackage[], cwd: string): ConfiguredPackage[] {
  const found = packagesNamed(word, among, cwd);
  if (found.length === 0) throw noSuchPackage(word);
  const asked = parsePackageSource(word, cwd);
  if (asked.kind !== "local" && isPinned(asked) && !found.some(({ entry }) => entry.source === word)) {
    throw new UserError(
      withoutCredentials(`update does not change the version in the settings. Run "atomic install ${word}".`),
    );
  }
  return found;
}

async function updatePackage(configured: ConfiguredPackage, force: boolean, invocation: Invocation): Promise<void> {
  const { source, entry, scope, installed } = configured;
  const name = withoutCredentials(entry.source);
  if (source.kind === "local") return say(`${name} is a local path, so there is nothing to fetch.`);
  if (isPinned(source) && installed?.fits && !force) {
    return say(`${name} is pinned. To change its version, run "atomic install ${identityOf(source)}@<version>".`);
  }
  tellUser(`Checking ${name}…`);
  const updating = invocation.installerFor(scope, force).update(source);
  const { from, to } = await updating.catch((error: unknown) => {
    throw new UserError(`${name} was not updated, and is unchanged. ${messageOf(error)}`);
  });
  if (from === undefined) say(`Installed ${name} (${to}).`);
  else if (from !== to) say(`Updated ${name} from ${from} to ${to}.`);
  else say(force ? `Reinstalled ${name} (${to}).` : `${name} is up to date (${to}).`);
}
