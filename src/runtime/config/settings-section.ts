// A key of settings.json that belongs to an extension, read through the extension's own schema.

import { join } from "node:path";
import type { ZodType } from "zod";
import { UserError } from "../../platform/errors.ts";
import { isJsonObject, type JsonObject } from "../../platform/json-file.ts";
import { Memo } from "../../platform/memo.ts";
import { describeWrongValue, discard, mergeSettings, SETTINGS_FILE } from "./settings-layer.ts";
import type { SettingsManager } from "./settings-manager.ts";

export interface SectionOptions {
  /** A wrong value makes the reader throw. Otherwise it is reported, and its default applies. */
  strict?: boolean;
  /** A project's settings are ignored, even if it is trusted. */
  userOnly?: boolean;
}

export function sectionReader<Value>(
  settings: SettingsManager,
  key: string,
  schema: ZodType<Value>,
  { strict, userOnly, warn }: SectionOptions & { warn(message: string): void },
): () => Value {
  // An absent key is an empty section, so that the defaults inside it apply.
  const parse = (raw: JsonObject) => {
    const parsed = schema.safeParse(raw[key]);
    return parsed.success || raw[key] !== undefined ? parsed : schema.safeParse({});
  };
  const read = (): Value => {
    const layers = settings.layers.filter(({ scope }) => !userOnly || scope === "global");
    const merged = [...layers.map((layer) => layer.raw), settings.overrides].reduce(mergeSettings, {});
    const raw = { [key]: structuredClone(merged[key]) };
    for (let parsed = parse(raw); ; parsed = parse(raw)) {
      if (parsed.success) return parsed.data;
      const [issue] = parsed.error.issues;
      const path = [key, ...(issue?.path ?? [])];
      const layer = layers.findLast((each) => valueAt(each.raw, path) !== undefined);
      const message = `${join(layer?.directory ?? "", SETTINGS_FILE)}: ${describeWrongValue(path, issue?.message ?? "")}`;
      if (strict || valueAt(raw, path) === undefined) throw new UserError(message);
      warn(message);
      discard(raw, path);
    }
  };
  const memo = new Memo<Value>();
  return () => memo.get([settings.layers], read);
}

/** A path that leads into a list gives the list. */
function valueAt(object: JsonObject, path: readonly PropertyKey[]): unknown {
  return path.reduce<unknown>((value, key) => (isJsonObject(value) ? value[String(key)] : value), object);
}
