// Resources named for this run alone: on the command line, through the SDK, or by an extension.

import { UserError } from "../../../platform/errors.ts";
import { statusOf } from "../../../platform/paths.ts";
import type { DiagnosticCollector } from "../diagnostic-collector.ts";
import { contentsOf, isEmpty, type PackageContents } from "../packages/contents.ts";
import { installedIn, temporaryInstallDir } from "../packages/locations.ts";
import { parsePackageSource, withoutCredentials } from "../packages/source.ts";
import { byKind, type ResourceKind, type SourceInfo } from "../source-info.ts";
import type { ResourceRoots } from "./roots.ts";
import { Scanner } from "./scan.ts";

export type ExplicitPaths = Partial<Record<ResourceKind, readonly string[]>>;

/** Each of `paths.extensions` may be a whole package, with resources of every kind. */
export function explicitResources(
  paths: ExplicitPaths,
  roots: ResourceRoots,
  source: string,
  problems: DiagnosticCollector,
): Record<ResourceKind, SourceInfo[]> {
  const packages = (paths.extensions ?? []).flatMap(
    (item) => problems.attempt(withoutCredentials(item), () => packageAt(item, roots, problems), "error") ?? [],
  );
  return byKind((kind) => {
    const named = kind === "extensions" ? [] : (paths[kind] ?? []);
    const files = [
      ...named.flatMap((item) => new Scanner(kind, problems).item(item, roots.cwd)),
      ...packages.flatMap((contents) => contents[kind]),
    ];
    return files.map((path) => ({ path, source, scope: "temporary", origin: "top-level" }));
  });
}

function packageAt(item: string, roots: ResourceRoots, problems: DiagnosticCollector): PackageContents {
  const root = rootOf(item, roots);
  const contents = contentsOf(root, problems);
  if (!isEmpty(contents)) return contents;
  const extensions = new Scanner("extensions", problems).folder(root);
  if (extensions.length === 0)
    throw new UserError(`${root} holds no extension. Name a .ts or .js file, or its folder.`);
  return { ...contents, extensions };
}

function rootOf(item: string, { cwd, agentDir }: ResourceRoots): string {
  const source = parsePackageSource(item, cwd);
  if (source.kind === "local") {
    if (statusOf(source.path)) return source.path;
    throw new UserError(`There is no extension at ${source.path}. Check the path.`);
  }
  const fetched = installedIn(temporaryInstallDir(source, agentDir), source);
  if (fetched) return fetched.root;
  throw new UserError(`${withoutCredentials(item)} has not been downloaded yet. Its first use needs the network.`);
}
