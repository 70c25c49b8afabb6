import type { SourceInfo } from "../resources/source-info.ts";
import type { Contributions } from "./api/contributions.ts";
import type { ExtensionFactory } from "./api/extension-api.ts";

/** An extension that is yet to be loaded. */
export type ExtensionSource =
  | { kind: "file"; sourceInfo: SourceInfo }
  /** A bundled one gives way to any other that registers one of its names. */
  | { kind: "inline" | "bundled"; sourceInfo: SourceInfo; module: ExtensionModule };

/** What an extension's file exports. */
export interface ExtensionModule {
  default: ExtensionFactory;
  contributes?: Contributions;
}

export function inlineExtension(name: string, factory: ExtensionFactory): ExtensionSource {
  return { kind: "inline", module: { default: factory }, sourceInfo: syntheticSource("inline", name) };
}

export function syntheticSource(source: string, name: string): SourceInfo {
  return { path: `<${source}:${name}>`, source, scope: "temporary", origin: "top-level" };
}
