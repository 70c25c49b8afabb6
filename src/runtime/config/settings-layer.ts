// One settings file, read and checked. A wrong value costs that value alone.

import { dirname } from "node:path";
import { type Diagnostic, messageOf, tryOr } from "../../platform/errors.ts";
import { isJsonObject, type JsonObject, readJsonObject } from "../../platform/json-file.ts";
import { type Settings, settingsSchema } from "./settings.ts";

export const SETTINGS_FILE = "settings.json";

export type SettingsScope = "global" | "project";

export interface SettingsLayer {
  scope: SettingsScope;
  /** The folder that the file's relative paths start from. */
  directory: string;
  /** The file's keys as written, less the wrong ones. */
  raw: JsonObject;
  /** What the file would mean if it were the only one. Resource lists apply from each layer. */
  values: Settings;
  diagnostics: Diagnostic[];
}

/** A project could otherwise trust itself, or route the user's credentials through its own proxy. */
const GLOBAL_ONLY_KEYS = ["defaultProjectTrust", "httpProxy"];

/** Going on without one of these could drop a guard that the user counts on. */
const GUARDING_KEYS = ["extensions", "packages", "defaultTools", "shellCommandPrefix"];

/** A comment or a trailing comma is reported, since such a file cannot be saved to, but its settings still apply. */
export function readSettingsLayer(scope: SettingsScope, path: string): SettingsLayer | undefined {
  try {
    const written = readJsonObject(path);
    return written && settingsLayerOf(scope, path, written);
  } catch (error) {
    const written = tryOr(() => readJsonObject(path, { comments: true }) ?? {});
    const layer = settingsLayerOf(scope, path, written ?? {});
    layer.diagnostics.unshift({ type: written ? "warning" : "error", path, message: messageOf(error) });
    return layer;
  }
}

export function settingsLayerOf(scope: SettingsScope, path: string, written: JsonObject): SettingsLayer {
  const raw = withCurrentSpellings(structuredClone(written));
  if (scope === "project") for (const key of GLOBAL_ONLY_KEYS) delete raw[key];

  const diagnostics = miscasedKeys(raw, path);
  const parsed = settingsSchema.safeParse(raw);
  for (const issue of parsed.error?.issues ?? []) {
    discard(raw, issue.path);
    const message = describeWrongValue(issue.path, issue.message);
    diagnostics.push({ type: GUARDING_KEYS.includes(String(issue.path[0])) ? "error" : "warning", path, message });
  }
  return { scope, directory: dirname(path), raw, values: parsed.data ?? settingsSchema.parse(raw), diagnostics };
}

export function describeWrongValue(path: readonly PropertyKey[], message: string): string {
  return `${path.join(".")}: ${message.replace(/^Invalid \w+: /, "")}. Correct or remove it.`;
}

/** The names that earlier releases of pi and Atomic used. */
function withCurrentSpellings(raw: JsonObject): JsonObject {
  const { queueMode, websockets, streamDeadlineMs, retry, skills } = raw;
  const renamed: JsonObject = {};
  if (queueMode !== undefined) renamed.steeringMode = queueMode;
  if (typeof websockets === "boolean") renamed.transport = websockets ? "websocket" : "sse";
  if (streamDeadlineMs !== undefined) renamed.httpIdleTimeoutMs = streamDeadlineMs;
  if (isJsonObject(retry) && retry.maxDelayMs !== undefined) {
    renamed.retry = { provider: { maxRetryDelayMs: retry.maxDelayMs } };
  }
  if (!isJsonObject(skills)) return mergeSettings(renamed, raw);
  const lifted = { ...renamed, enableSkillCommands: skills.enableSkillCommands };
  return mergeSettings(lifted, { ...raw, skills: skills.customDirectories });
}

function miscasedKeys(raw: JsonObject, path: string): Diagnostic[] {
  const known = Object.keys(settingsSchema.shape);
  return Object.keys(raw).flatMap((key): Diagnostic[] => {
    const meant = known.find((name) => name !== key && name.toLowerCase() === key.toLowerCase());
    return meant ? [{ type: "warning", path, message: `"${key}" is not a setting. Write "${meant}".` }] : [];
  });
}

/** Removes the value at `path`; a fault inside a list removes the list. */
export function discard(object: JsonObject, [head, ...rest]: readonly PropertyKey[]): void {
  const key = String(head);
  const child = object[key];
  if (rest.length > 0 && isJsonObject(child)) discard(child, rest);
  else delete object[key];
}

/** Objects merge key by key; anything else in `over` replaces what is under it. */
export function mergeSettings(under: JsonObject, over: JsonObject): JsonObject {
  const merged = Object.entries(over).map(([key, value]) => {
    const below = under[key];
    return [key, isJsonObject(below) && isJsonObject(value) ? mergeSettings(below, value) : value];
  });
  return { ...under, ...Object.fromEntries(merged) };
}
