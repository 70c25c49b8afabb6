// Resources named for this run alone: on the command line, through the SDK, or by an extension.

import { UserError } from "../../../platform/errors.ts";
import { contentsOf, type PackageContents } from "../packages/contents.ts";
import { parsePackageSource } from "../packages/source.ts";
import type { Problems } from "../problems.ts";
import { byKind, type ResourceKind, type SourceInfo } from "../source-info.ts";
import { statusOf } from "./directory.ts";
import { Scanner } from "./scan.ts";

export type ExplicitPaths = Partial<Record<ResourceKind, readonly string[]>>;

/** Each of `paths.extensions` may be a whole package, with resources of every kind. */
export function explicitResources(
  paths: ExplicitPaths,
  cwd: string,
  source: string,
  problems: Problems,
): Record<ResourceKind, SourceInfo[]> {
  const packages = (paths.extensions ?? []).flatMap(
    (item) => problems.attempt(item, () => packageAt(item, cwd, problems), "error") ?? [],
  );
  return byKind((kind) => {
    const named = kind === "extensions" ? [] : (paths[kind] ?? []);
    const files = [
      ...named.flatMap((item) => new Scanner(kind, problems).item(item, cwd)),
      ...packages.flatMap((contents) => contents[kind]),
    ];
    return files.map((path) => ({ path, source, scope: "temporary", origin: "top-level" }));
  });
}

function packageAt(item: string, cwd: string, problems: Problems): PackageContents {
  const source = parsePackageSource(item, cwd);
  if (source.kind !== "local") throw new UserError(`${item} is not installed. Run "atomic install ${item}".`);
  if (!statusOf(source.path)) throw new UserError(`There is no extension at ${source.path}. Check the path.`);
  const contents = contentsOf(source.path, problems);
  if (Object.values(contents).some((files) => files.length > 0)) return contents;
  const extensions = new Scanner("extensions", problems).folder(source.path);
  if (extensions.length === 0)
    throw new UserError(`${source.path} holds no extension. Name a .ts or .js file, or its folder.`);
  return { ...contents, extensions };
}
