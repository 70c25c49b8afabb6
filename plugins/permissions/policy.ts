// Decides what becomes of an action, by the rules and the mode.

import { existsSync } from "node:fs";
import { basename, join, relative, sep } from "node:path";
import { ancestorsOf, checkoutOf, isDirectory, realPathOf, tryOr } from "atomic-agent/internal";
import { CONFIG_DIR_NAME, canonicalPath, isInside } from "atomic-agent/plugin";
import type { Action } from "./actions.ts";
import { type Effect, mayMatch, parseRule, pathsIn, type Rule, UNKNOWN } from "./rules.ts";
import type { Mode, Settings } from "./settings.ts";

/** `rules` would allow the same again. */
export type Verdict =
  { kind: "allow" } | { kind: "deny"; reason: string } | { kind: "ask"; why?: string; rules: string[] };

/** What is written to these would later be run, or would loosen the rules. */
export const PROTECTED_FOLDERS = [CONFIG_DIR_NAME, ".pi", ".claude", ".agents", ".husky"];
const PROTECTED_NAMES = [...PROTECTED_FOLDERS, ".git", ".mcp.json"];
const HAS_SUBCOMMANDS = /^(git|gh \w+|cargo|go|make|docker|(p?npm|yarn|bun)( run)?) [a-z][\w:-]*(?= |$)/;

export interface Places {
  /** The session's folder and, before it, a child's own worktree. */
  projects: [string, ...string[]];
  /** For a linked worktree, the main checkout. What is closed in one is closed in the other. */
  main?: string;
  /** Where the user's configuration and git's hooks are. */
  protectedPaths: string[];
}

export class Policy {
  readonly allow: Rule[];
  readonly ask: Rule[];
  readonly deny: Rule[];

  constructor(
    { allow, ask, deny }: Settings,
    readonly places: Places,
  ) {
    const checkouts = [...new Set(places.projects.map(checkoutOf).flatMap(({ root, main }) => [root, main]))];
    const parse = (texts: string[], allows: boolean): Rule[] => {
      const folders = [...new Set([...places.projects, allows ? [] : (places.main ?? [])].flat())];
      const rules = folders.flatMap((folder) => texts.map((text) => parseRule(text, folder, allows)));
      return allows ? rules : distinct(rules.flatMap((rule) => [rule, ...copiesIn(checkouts, rule)]));
    };
    this.allow = parse(allow, true);
    this.ask = parse(ask, false);
    this.deny = parse(deny, false);
  }

  get closedFiles(): NonNullable<Rule["files"]>[] {
    return [...this.deny, ...this.ask].flatMap(({ files }) => files ?? []);
  }

  /** `temporary` is the sandbox's own folder. */
  judge(action: Action, mode: Mode, temporary?: string): Verdict {
    const effects = action.effects.flatMap(withRealPath);
    const denied = this.deny.find((rule) => effects.some((effect) => rule.matches(effect)));
    if (denied) return deny(`The rule ${denied.text} denies this. Do not try another way.`);
    const reached = this.deny.find((rule) => effects.some((effect) => reaches(effect, rule)));
    if (reached) return deny(`This reaches files that ${reached.text} denies. Name narrower paths, or use search.`);
    if (mode === "plan" && !action.onlyReads) {
      return deny("Plan mode allows only reading, and commands known only to read. Put this in your plan.");
    }

    if (mode === "sandbox" && action.isUnconfined) return ask("It would run outside the sandbox.");
    const asked = this.ask.find((rule) => effects.some((effect) => rule.matches(effect) || reaches(effect, rule)));
    if (asked) return ask(`The rule ${asked.text} asks for approval.`);
    const unsure = [...this.deny, ...this.ask].find((rule) => effects.some((effect) => mayMatch(rule, effect)));
    if (unsure) return ask(`Part of it is known only when it runs, so it could match ${unsure.text}.`);
    if (mode === "sandbox") return this.judgeInSandbox(action, temporary);
    return mode === "ask" ? this.judgeByAllowRules(action) : { kind: "allow" };
  }

  allows(effect: Effect): boolean {
    return (
      !(effect.kind === "edit" && this.isProtected(effect.path)) && this.allow.some((rule) => rule.matches(effect))
    );
  }

  private judgeInSandbox({ effects, needs = [] }: Action, temporary: string | undefined): Verdict {
    if (effects.some(({ kind }) => kind === "command")) return { kind: "allow" };
    const folders = [...this.places.projects, temporary ?? []].flat();
    const isOpen = (path: string): boolean => !this.isProtected(path) && folders.some((each) => isInside(each, path));
    const outside = needs.filter((need) => need.kind === "edit" && !isOpen(need.path) && !this.allows(need));
    return outside.length > 0 ? ask("It writes outside the sandbox.", this.rulesFor(outside)) : { kind: "allow" };
  }

  private judgeByAllowRules({ effects, needs, onlyReads }: Action): Verdict {
    const isCommand = effects.some(({ kind }) => kind === "command");
    const isToolAllowed = effects.some((effect) => effect.kind === "tool" && this.allows(effect));
    const missing = needs?.filter((need) => !this.allows(need));
    if (isToolAllowed || missing?.length === 0 || (onlyReads && !isCommand)) return { kind: "allow" };
    return ask(undefined, this.rulesFor(missing ?? []));
  }

  private isProtected(path: string): boolean {
    const project = this.places.projects.find((each) => isInside(each, path));
    const names = (project ? relative(project, path) : path).toLowerCase().split(/[\\/]/);
    if (names.some((name) => PROTECTED_NAMES.includes(name))) return true;
    // A bare repository has no `.git` in its path.
    const folders = project ? ancestorsOf(path).filter((each) => isInside(project, each)) : [];
    if (
      basename(path) === "HEAD" ||
      folders.some((folder) => existsSync(join(folder, "HEAD")) && !isDirectory(join(folder, "HEAD")))
    )
      return true;
    return this.places.protectedPaths.some((each) => isInside(each, path));
  }

  /** None, unless every need can be put as a rule that is no wider than it looks. */
  private rulesFor(needs: readonly Effect[]): string[] {
    const rules = needs.map((need) => {
      if (need.kind === "tool") return need.name;
      if (need.kind === "command") {
        const prefix = HAS_SUBCOMMANDS.exec(need.text)?.[0];
        return prefix ? `Bash(${prefix}:*)` : /[*'"\n]/.test(need.text) ? UNKNOWN : `Bash(${need.text})`;
      }
      if (need.kind !== "edit" || this.isProtected(need.path)) return UNKNOWN;
      const project = this.places.projects.findLast((each) => isInside(each, need.path));
      return `Edit(/${project ? join(project, "**") : need.path})`;
    });
    return rules.some((rule) => rule.includes(UNKNOWN)) ? [] : [...new Set(rules)];
  }
}

const deny = (reason: string): Verdict => ({ kind: "deny", reason });
const ask = (why: string | undefined, rules: string[] = []): Verdict => ({ kind: "ask", why, rules });

/** A path in one checkout, however it was written, also closes its copy in the others. */
function copiesIn(checkouts: readonly string[], { text, files }: Rule): Rule[] {
  if (!files || checkouts.length < 2) return [];
  const root = canonicalPath(files.root);
  const home = checkouts.find((checkout) => isInside(checkout, root));
  const routes = home
    ? [join(relative(home, root), files.glob)]
    : checkouts.flatMap((checkout) =>
        isInside(root, checkout) ? globsBelow(relative(root, checkout), files.glob) : [],
      );
  return checkouts.flatMap((checkout) =>
    checkout === home
      ? []
      : routes.map((route) => ({ ...parseRule(`${files.access}(./${route})`, checkout, false), text })),
  );
}

/** What is left of a glob once its start has matched `folder`. */
function globsBelow(folder: string, glob: string): string[] {
  const parts = glob.split("/");
  return parts.flatMap((part, at) => {
    // `**` may match the end of the folder, and go on below it.
    const start = parts.slice(0, part === "**" ? at + 1 : at).join("/");
    return new Bun.Glob(start).match(folder.replaceAll(sep, "/")) ? parts.slice(at).join("/") : [];
  });
}

function distinct(rules: readonly Rule[]): Rule[] {
  return [...new Map(rules.map((rule) => [JSON.stringify([rule.text, rule.files]), rule])).values()];
}

function withRealPath(effect: Effect): Effect[] {
  // A word of a command need not be a possible path.
  const path = "path" in effect && tryOr(() => realPathOf(effect.path));
  return path ? [effect, { ...effect, path }] : [effect];
}

/** Whether a command that works through a whole folder would come upon the rule's files. */
function reaches(effect: Effect, { files }: Rule): boolean {
  if (!files || !("isRecursive" in effect) || !effect.isRecursive || !existsSync(join(effect.path, "/"))) return false;
  return (files.access === "read" || effect.kind === "edit") && !pathsIn(canonicalPath(effect.path), files).next().done;
}
