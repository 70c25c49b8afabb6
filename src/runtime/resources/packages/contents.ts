import { join } from "node:path";
import { isDirectory } from "../discovery/directory.ts";
import { indexOf, scanFolder, scanManifest } from "../discovery/scan.ts";
import { byKind, type ResourceKind } from "../source-info.ts";
import { readManifest } from "./manifest.ts";

export type PackageContents = Record<ResourceKind, string[]>;

/** The files that a package offers: those of its manifest, or else those in folders of the usual names. */
export function contentsOf(root: string): PackageContents {
  if (!isDirectory(root)) return { ...byKind(() => []), extensions: [root] };
  const manifest = readManifest(root);
  if (manifest) return byKind((kind) => scanManifest(kind, manifest[kind] ?? [], root));
  const contents = byKind((kind) => scanFolder(kind, join(root, kind)));
  return {
    ...contents,
    extensions: contents.extensions.length > 0 ? contents.extensions : indexOf(root),
    workflows: [...contents.workflows, ...scanFolder("workflows", join(root, "workflow"))],
  };
}
