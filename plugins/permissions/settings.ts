// The `permissions` key of the user's settings, of the project's, and of the project's `.claude` folder.

import { join } from "node:path";
import { isJsonObject } from "atomic-agent/internal";
import { CONFIG_DIR_NAME, type ExtensionAPI, readJsonFile, readTextFile, updateJsonFile } from "atomic-agent/plugin";
import * as z from "zod";
import { RULE_SYNTAX } from "./rules.ts";

export const MODES = {
  full: "Nothing asks",
  sandbox: "Writes stay in the project, and commands reach only allowed hosts",
  ask: "Changes and commands wait for your approval",
  plan: "Read only, until you approve a plan",
};
export type Mode = keyof typeof MODES;
export const MODE_NAMES = Object.keys(MODES) as Mode[];

export function isMode(value: unknown): value is Mode {
  return MODE_NAMES.some((name) => name === value);
}

const rules = z.array(z.string().regex(RULE_SYNTAX, 'expected a rule such as "Bash(git push:*)"')).default([]);
/** Strict, since a misspelt `deny` would otherwise deny nothing. */
const schema = z.strictObject({ mode: z.enum(MODE_NAMES).optional(), allow: rules, ask: rules, deny: rules });
/** `workMode` is the mode that `plan` has displaced, if it has. */
export type Settings = z.infer<typeof schema> & { workMode?: Mode | undefined };

const claudeSchema = z.object({ ask: rules, deny: rules }).transform((own): Settings => ({ ...own, allow: [] }));
const PROJECT_FILES: [route: string, schema: z.ZodType<Settings>][] = [
  [".pi/settings.json", schema],
  [`${CONFIG_DIR_NAME}/settings.json`, schema],
  [".claude/settings.json", claudeSchema],
  [".claude/settings.local.json", claudeSchema],
];

/** Lists are joined, so no file can take away a rule of another's. A project that is not trusted only tightens. */
export function loadSettings(pi: ExtensionAPI): Settings {
  const settings: Settings = structuredClone(
    pi.registerSettings("permissions", schema, { strict: true, userOnly: true })(),
  );
  for (const [route, permissions] of PROJECT_FILES) {
    const path = join(pi.cwd, route);
    if (!readTextFile(path)?.includes('"permissions"')) continue;
    const own = readJsonFile(path, z.object({ permissions: permissions.optional() }), { comments: true })?.permissions;
    if (!own) continue;
    settings.deny.push(...own.deny);
    settings.ask.push(...own.ask);
    if (pi.isProjectTrusted()) settings.allow.push(...own.allow);
    if (settings.mode !== "plan") settings.workMode = settings.mode;
    settings.mode = pi.isProjectTrusted() ? (own.mode ?? settings.mode) : tightened(settings.mode, own.mode);
  }
  return settings.mode === "plan" ? settings : { ...settings, workMode: settings.mode };
}

/** `wanted`, if it is at least as strict as `mode`. Neither of `sandbox` and `ask` is as strict as the other. */
export function tightened(mode: Mode | undefined, wanted: Mode | undefined): Mode | undefined {
  return wanted === "plan" || (mode ?? "full") === "full" ? (wanted ?? mode) : mode;
}

/** They go in the user's own file: a project's would be committed, and would count only once it is trusted. */
export function saveAllowRules(agentDir: string, added: readonly string[]): Promise<void> {
  return updateJsonFile(join(agentDir, "settings.json"), (file) => {
    const permissions = isJsonObject(file.permissions) ? file.permissions : {};
    const allow = [...new Set([...rules.parse(permissions.allow), ...added])];
    return { ...file, permissions: { ...permissions, allow } };
  });
}
