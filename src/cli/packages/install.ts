import { messageOf, UserError } from "../../platform/errors.ts";
import { statusOf } from "../../platform/paths.ts";
import { plural } from "../../platform/plural.ts";
import { DiagnosticCollector } from "../../runtime/resources/diagnostic-collector.ts";
import type { FullEntry } from "../../runtime/resources/packages/configured.ts";
import { contentsOf } from "../../runtime/resources/packages/contents.ts";
import { installPathOf } from "../../runtime/resources/packages/locations.ts";
import { PackageList } from "../../runtime/resources/packages/package-list.ts";
import { identityOf, parsePackageSource, withoutCredentials } from "../../runtime/resources/packages/source.ts";
import { listIn } from "../../runtime/resources/source-info.ts";
import { RESOURCE_KINDS } from "../../sdk/bundled-plugins.ts";
import { reportDiagnostic, tellUser } from "../process.ts";
import { helpOf, Invocation, say } from "./invocation.ts";

export const HELP = helpOf(`install <source>... [-l]
Installs packages and adds them to the settings. A package runs with all of your permissions.

  npm:@scope/name[@version]
  git:host/user/repo[@ref], git:git@host:user/repo, https://host/user/repo, ssh://git@host/user/repo
  ./folder or ./file.ts, which is used in place

  -l, --local        Install for this project, in .atomic/
  --force            Replace what is installed, even if it has been edited`);

export async function run(argv: string[]): Promise<void> {
  const invocation = new Invocation(argv, HELP, "some");
  const { settings, roots, sources } = invocation;
  const list = new PackageList(settings, invocation.scope(), roots);
  list.check();
  for (const written of sources) await install(written, list, invocation);
  if (list.scope === "project" && !roots.trusted) tellUser("It will load once you trust this project.");
}

async function install(written: string, list: PackageList, invocation: Invocation): Promise<void> {
  const source = parsePackageSource(written, invocation.roots.cwd);
  const name = withoutCredentials(written);
  // An item in pi's settings gives way to ours, which must not turn on what that one had turned off.
  const earlier = invocation.packagesOf(list.scope).find((each) => identityOf(each.source) === identityOf(source));
  const record = (): Promise<void> =>
    list.change(source, (entry = earlier?.entry) => ({ ...choicesIn(entry), source: list.spell(source, written) }));

  if (source.kind === "local") {
    if (!statusOf(source.path)) throw new UserError(`There is nothing at ${source.path}. ${likelyMeaning(written)}`);
    const summary = summarize(source.path);
    await record();
    return say(`Added ${source.path}: ${summary}`);
  }
  tellUser(`Installing ${name}…`);
  const installing = invocation.installerFor(list.scope).install(source, record);
  const { to } = await installing.catch((error: unknown) => {
    throw new UserError(`${name} was not installed, and nothing has changed. ${messageOf(error)}`);
  });
  say(`Installed ${name} (${to}): ${summarize(installPathOf(source, list.home))}`);
}

/** Filters are kept, unless they leave nothing of the package, as they do after `remove` of one of pi's. */
function choicesIn(entry: FullEntry | undefined): Partial<FullEntry> {
  if (!entry || RESOURCE_KINDS.every((kind) => listIn(entry, kind)?.length === 0)) return {};
  return { ...entry, autoload: undefined };
}

function summarize(root: string): string {
  const problems = new DiagnosticCollector();
  const contents = Map.groupBy(contentsOf(root, RESOURCE_KINDS, problems), ({ kind }) => kind);
  problems.diagnostics.forEach(reportDiagnostic);
  const counts = [...contents].map(([kind, files]) => plural(files.length, kind.slice(0, -1)));
  return counts.join(", ") || "it contains no extension, skill, prompt, theme or workflow. Check the name.";
}

function likelyMeaning(written: string): string {
  if (/^\w[\w-]*(\.[\w-]+)+\/.+|^\w+@[\w.-]+:/.test(written)) return `For a repository, write git:${written}.`;
  return /^(@[\w.-]+\/)?\w[^/]*$/.test(written) ? `For a package on npm, write npm:${written}.` : "Check the path.";
}
