// The `permissions` key of the user's settings, of the project's, and of the project's `.claude` folder.

import { join, relative } from "node:path";
import { ancestorsOf, checkoutOf, objectOf } from "atomic-agent/internal";
import {
  CONFIG_DIR_NAME,
  canonicalPath,
  type ExtensionAPI,
  isInside,
  readJsonFile,
  readTextFile,
  updateJsonFile,
} from "atomic-agent/plugin";
import * as z from "zod";
import { anchoredAt, RULE_SYNTAX } from "./rules.ts";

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
/** `projects` holds the allow rules that count in one folder only. */
const userSchema = schema.extend({ projects: z.record(z.string(), rules).default({}) });
/** `workMode` is the mode that `plan` has displaced, if it has. */
export type Settings = z.infer<typeof schema> & { workMode?: Mode | undefined };

const claudeSchema = z.object({ ask: rules, deny: rules }).transform((own): Settings => ({ ...own, allow: [] }));
const PROJECT_FILES: [route: string, schema: z.ZodType<Settings>][] = [
  [".pi/settings.json", schema],
  [`${CONFIG_DIR_NAME}/settings.json`, schema],
  [".claude/settings.json", claudeSchema],
  [".claude/settings.local.json", claudeSchema],
];

/**
 * Lists are joined, so no file can take away a rule of another's. A project that is not trusted only tightens. So do
 * the folders above it in its repository, and a worktree's main checkout, which has the files that git ignores.
 */
export function loadSettings(pi: ExtensionAPI): Settings {
  const { projects, ...user } = pi.registerSettings("permissions", userSchema, { strict: true, userOnly: true })();
  const settings: Settings = structuredClone(user);
  const cwd = canonicalPath(pi.cwd);
  const { root } = checkoutOf(cwd);
  settings.allow.push(...(projects[inMainCheckout(cwd)] ?? []));
  const folders = ancestorsOf(cwd).filter((each) => isInside(root, each));
  for (const folder of folders.toReversed()) {
    const twins = [...new Set([inMainCheckout(folder), folder])];
    const anchored = (rule: string): string[] => (folder === cwd ? [rule] : twins.map((at) => anchoredAt(at, rule)));
    for (const source of twins) {
      const isTrusted = source === cwd && pi.isProjectTrusted();
      for (const own of settingsIn(source)) {
        for (const list of ["deny", "ask"] as const)
          settings[list] = [...new Set([...settings[list], ...own[list].flatMap(anchored)])];
        if (isTrusted) settings.allow.push(...own.allow);
        if (settings.mode !== "plan") settings.workMode = settings.mode;
        settings.mode = isTrusted ? (own.mode ?? settings.mode) : tightened(settings.mode, own.mode);
      }
    }
  }
  return settings.mode === "plan" ? settings : { ...settings, workMode: settings.mode };
}

function settingsIn(folder: string): Settings[] {
  return PROJECT_FILES.flatMap(([route, permissions]) => {
    const path = join(folder, route);
    if (!readTextFile(path)?.includes('"permissions"')) return [];
    return readJsonFile(path, z.object({ permissions: permissions.optional() }), { comments: true })?.permissions ?? [];
  });
}

/** `wanted`, if it is at least as strict as `mode`. Neither of `sandbox` and `ask` is as strict as the other. */
export function tightened(mode: Mode | undefined, wanted: Mode | undefined): Mode | undefined {
  return wanted === "plan" || (mode ?? "full") === "full" ? (wanted ?? mode) : mode;
}

/** The folder that stands for `cwd` in the repository's main checkout. It differs only in a linked worktree. */
export function inMainCheckout(cwd: string): string {
  const { root, main } = checkoutOf(cwd);
  return join(main, relative(root, canonicalPath(cwd)));
}

/** They go in the user's own file: a project's would be committed, and would count only once it is trusted. */
export function saveAllowRules(agentDir: string, cwd: string, added: readonly string[]): Promise<void> {
  return updateJsonFile(join(agentDir, "settings.json"), (file) => {
    const permissions = objectOf(file.permissions);
    const [projects, folder] = [objectOf(permissions.projects), inMainCheckout(cwd)];
    const allow = [...new Set([...rules.parse(projects[folder]), ...added])];
    return { ...file, permissions: { ...permissions, projects: { ...projects, [folder]: allow } } };
  });
}
