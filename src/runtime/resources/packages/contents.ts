import { join } from "node:path";
import { isDirectory } from "../discovery/directory.ts";
import { indexOf, Scanner } from "../discovery/scan.ts";
import type { Problems } from "../problems.ts";
import { byKind, type ResourceKind } from "../source-info.ts";
import { readManifest } from "./manifest.ts";

export type PackageContents = Record<ResourceKind, string[]>;

/** The files that a package offers: those of its manifest, or else those in folders of the usual names. */
export function contentsOf(root: string, problems: Problems): PackageContents {
  if (!isDirectory(root)) return { ...byKind(() => []), extensions: [root] };
  const manifest = readManifest(root);
  if (manifest) return byKind((kind) => new Scanner(kind, problems).manifest(manifest[kind] ?? [], root));
  const contents = byKind((kind) => new Scanner(kind, problems).folder(join(root, kind)));
  return {
    ...contents,
    extensions: contents.extensions.length > 0 ? contents.extensions : indexOf(root),
    workflows: [...contents.workflows, ...new Scanner("workflows", problems).folder(join(root, "workflow"))],
  };
}
