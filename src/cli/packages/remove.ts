import { abbreviateHome } from "../../platform/paths.ts";
import type { ConfiguredPackage } from "../../runtime/resources/packages/configured.ts";
import { PackageList } from "../../runtime/resources/packages/package-list.ts";
import { helpOf, Invocation, noSuchPackage, packagesNamed, say } from "./invocation.ts";

export const HELP = helpOf(`remove <source>... [-l]
Removes packages from the settings and deletes their installed files. A local folder is not deleted.

  -l, --local        Remove from this project
  --force            Delete a clone even if it has been edited`);

export async function run(argv: string[]): Promise<void> {
  const invocation = new Invocation(argv, HELP, "some");
  const list = new PackageList(invocation.settings, invocation.scope(), invocation.roots);
  list.check();
  const targets = invocation.sources.map((word) => find(word, list, invocation));
  for (const target of targets) await remove(target, list, invocation);
}

function find(word: string, { scope }: PackageList, invocation: Invocation): ConfiguredPackage {
  const { cwd } = invocation.roots;
  const [found] = packagesNamed(word, invocation.packagesOf(scope), cwd);
  if (found) return found;
  const other = scope === "user" ? "project" : "user";
  if (packagesNamed(word, invocation.packagesOf(other), cwd).length === 0) throw noSuchPackage(word);
  throw noSuchPackage(word, `It is installed for ${scope === "user" ? "this project. Add" : "your user. Remove"} -l.`);
}

async function remove({ source, entry }: ConfiguredPackage, list: PackageList, invocation: Invocation): Promise<void> {
  if (source.kind !== "local") await invocation.installerFor(list.scope).remove(source);
  await list.change(source, () => undefined);
  const written = list.spell(source, entry.source);
  const [inherited] = packagesNamed(written, invocation.packagesOf(list.scope), list.home);
  if (!inherited) return say(`Removed ${entry.source}`);
  await list.change(source, () => ({
    source: written,
    ...Object.fromEntries(inherited.kinds.map((kind) => [kind, []])),
  }));
  say(
    `Turned off ${entry.source}. It stays in ${abbreviateHome(inherited.listedIn)}, because atomic does not change pi's files.`,
  );
}
