// Resources named for this run alone: on the command line, through the SDK, or by an extension.

import { UserError } from "../../../platform/errors.ts";
import { statusOf } from "../../../platform/paths.ts";
import type { DiagnosticCollector } from "../diagnostic-collector.ts";
import { contentsOf, filesOfKind, type ResourceFile } from "../packages/contents.ts";
import { installedIn, temporaryInstallDir } from "../packages/locations.ts";
import { parsePackageSource, withoutCredentials } from "../packages/source.ts";
import type { Candidate } from "./candidates.ts";
import type { ResourceRoots } from "./roots.ts";
import { Scanner } from "./scan.ts";

/** By kind. Each of `extensions` may be a whole package, with resources of every kind. */
export function explicitResources(
  { extensions = [], ...others }: Record<string, readonly string[] | undefined>,
  roots: ResourceRoots,
  source: string,
  problems: DiagnosticCollector,
): Candidate[] {
  const named = Object.entries(others).flatMap(([kind, items = []]) =>
    items.flatMap((item) => filesOfKind(kind, new Scanner(kind, problems).item(item, roots.cwd))),
  );
  const packaged = extensions.flatMap(
    (item) => problems.attempt(withoutCredentials(item), () => packageAt(item, roots, problems), "error") ?? [],
  );
  const provenance = { source, scope: "temporary", origin: "top-level" } as const;
  return [...named, ...packaged].map(({ kind, path }) => ({
    kind,
    sourceInfo: { path, ...provenance },
    enabled: true,
  }));
}

function packageAt(item: string, roots: ResourceRoots, problems: DiagnosticCollector): ResourceFile[] {
  const root = rootOf(item, roots);
  const contents = contentsOf(root, roots.kinds, problems);
  if (contents.length > 0) return contents;
  const extensions = new Scanner("extensions", problems).folder(root);
  if (extensions.length > 0) return filesOfKind("extensions", extensions);
  throw new UserError(`${root} holds no extension. Name a .ts or .js file, or its folder.`);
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
