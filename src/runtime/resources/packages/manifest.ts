import { join } from "node:path";
import * as z from "zod";
import { tryOr } from "../../../platform/errors.ts";
import { readJsonFile } from "../../../platform/json-file.ts";
import { statusOf } from "../../../platform/paths.ts";
import { CORE_KINDS } from "../source-info.ts";

/** The `version` in a folder's package.json. Whatever is wrong with that file is reported with its manifest. */
export function versionOf(root: string): string | undefined {
  return tryOr(() => readJsonFile(join(root, "package.json"), z.object({ version: z.string() }))?.version);
}

/** What a folder's package.json declares under `atomic`, or else under `pi`. */
export function readManifest(root: string): Record<string, unknown> | undefined {
  const path = join(root, "package.json");
  if (!statusOf(path)) return undefined;
  const items = z.preprocess((value) => (typeof value === "string" ? [value] : value), z.array(z.string())).optional();
  const manifest = z.looseObject(Object.fromEntries(CORE_KINDS.map((kind) => [kind, items]))).optional();
  const { atomic, pi } = readJsonFile(path, z.object({ atomic: manifest, pi: manifest })) ?? {};
  return atomic ?? pi;
}
