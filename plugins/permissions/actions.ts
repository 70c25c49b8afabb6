// A tool call, as the rules and the modes see it.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { ancestorsOf, isDirectory, isJsonObject, realPathOf } from "atomic-agent/internal";
import { canonicalPath, type ExtensionEvent, resolvePath } from "atomic-agent/plugin";
import { type Effect, UNKNOWN } from "./rules.ts";
import { HARMLESS_VARIABLE, parseScript } from "./shell/parse.ts";
import { expand, filesUsed, onlyReads, plainSpelling } from "./shell/programs.ts";

type ToolCall = ExtensionEvent<"tool_call">;

export interface Action {
  /** All that it may do. A deny or ask rule need match only one. */
  effects: Effect[];
  /** What allow rules must cover. Undefined if it is not understood well enough for that. */
  needs: Effect[] | undefined;
  onlyReads: boolean;
  /** Whether it would act outside the sandbox, other than by the files that it edits. */
  isUnconfined?: boolean;
}

/** A command that starts with this line asks to run outside the sandbox. */
const UNSANDBOXED = "# unsandboxed";
const MOST_FOLDERS = 20;

export function editAction(paths: readonly string[]): Action {
  const needs = paths.map((path): Effect => ({ kind: "edit", path }));
  return { effects: needs, needs, onlyReads: false };
}

export async function actionOf(call: ToolCall, cwd: string, isBuiltin: boolean): Promise<Action> {
  const { toolName: name, kind, input } = call;
  const agents = [input, ...[input.tasks].flat()].map((task) => isJsonObject(task) && task.agent);
  const tool: Effect = { kind: "tool", name, ...(kind === "delegate" && { agents }) };
  const isShell = name === "bash" || name === "powershell";
  if (isShell) {
    const command = String(input.command);
    const action = await commandAction(name === "bash" ? command : UNKNOWN, input, cwd);
    const isUnconfined = !isBuiltin || name !== "bash" || command.trimStart().startsWith(UNSANDBOXED);
    return { ...action, effects: [tool, ...action.effects], isUnconfined };
  }

  // An extension's own `write` or `read` may not say what kind of tool it is.
  const edits = kind === "edit" || name === "write" || name === "edit";
  const named = [...call.paths, input.path, ...(kind === "fetch" ? [input.urls].flat() : [])];
  const places = [...new Set(named)].flatMap((place): Effect[] => {
    if (typeof place !== "string") return [];
    const host = /^\s*https?:/i.test(place) ? URL.parse(place)?.hostname : undefined;
    return [host ? { kind: "host", host } : { kind: edits ? "edit" : "read", path: resolvePath(place, cwd) }];
  });
  const files = places.flatMap((place) => (place.kind === "edit" ? realEdit(place.path) : []));
  // Whatever such a tool leads to, as a rename does, is judged in its turn.
  const isHarmless = call.readOnly || ["control", "delegate", "search"].includes(kind);
  const typesIntoJob = name === "job" && input.action === "input";
  // The job may be a shell.
  const typed = typesIntoJob ? (await commandAction(String(input.text), {}, cwd)).effects : [];
  // A workflow's own code meets no guard.
  const runsWorkflow = name === "workflow" && /^(run|resume|answer)$/.test(String(input.action));
  return {
    effects: [tool, ...places, ...typed],
    needs: files.length > 0 ? files : [tool],
    onlyReads: isHarmless && !typesIntoJob && !runsWorkflow,
  };
}

export async function commandAction(source: string, input: ToolCall["input"], cwd: string): Promise<Action> {
  const { commands, possible, redirects, isClear } = await parseScript(source);
  const variables = Object.keys(isJsonObject(input.env) ? input.env : {});
  if (variables.some((name) => /^(BASH_|ENV$|PS4$)/.test(name))) possible.push([UNKNOWN]);

  // A `cd` may fail, or be in a subshell, so a path may start at any folder that the script visits.
  const folders = [resolvePath(String(input.cwd ?? "."), cwd)];
  const visits = commands.flatMap(([program, ...args]) =>
    /^(cd|pushd)$/.test(program ?? "") ? (args.at(-1) ?? "~") : [],
  );
  for (const target of visits.slice(0, MOST_FOLDERS))
    folders.push(resolvePath(target.replaceAll(UNKNOWN, ""), folders.at(-1) ?? cwd));
  const spellings = [...commands, ...possible].flatMap((words) => [words, plainSpelling(words)]);
  const redirected = folders.flatMap((folder) =>
    redirects.flatMap(({ kind, path }) => expand(path, folder).map((each) => ({ kind, path: each }))),
  );
  const used = folders.flatMap((folder) =>
    [...commands, ...possible].flatMap((words) => filesUsed(plainSpelling(words), folder)),
  );

  const writes = redirected.flatMap(({ kind, path }) => (kind === "edit" ? realEdit(path) : []));
  const isLost = visits.length > 1 || visits.some((target) => /\0|^-/.test(target));
  const isUnderstood =
    isClear && !(isLost && writes.length > 0) && variables.every((name) => HARMLESS_VARIABLE.test(name));
  // Another folder may be a repository whose configuration names programs for git to run.
  const isAway = isLost || folders.some((folder) => !sharesRepository(folder, cwd));
  const changing = commands.filter((words) => !onlyReads(words) || (isAway && words[0] === "git"));
  const asEffect = (words: string[]): Effect => ({ kind: "command", text: words.join(" ") });
  return {
    effects: [...spellings.map(asEffect), ...redirected, ...used],
    // Beside a command that is allowed, `cd` and `| tail` need no rule of their own.
    needs: isUnderstood ? [...(changing.length > 0 ? changing : commands).map(asEffect), ...writes] : undefined,
    onlyReads: isUnderstood && changing.length === 0 && writes.length === 0,
  };
}

/** Whether git, started in `folder`, would search upwards as far as `cwd`. A bare repository has a `HEAD`. */
function sharesRepository(folder: string, cwd: string): boolean {
  const route = isDirectory(folder) ? ancestorsOf(canonicalPath(folder)) : [];
  const depth = route.indexOf(canonicalPath(cwd));
  const isRepository = (each: string): boolean => [".git", "HEAD"].some((name) => existsSync(join(each, name)));
  return depth >= 0 && !route.slice(0, depth).some(isRepository);
}

function realEdit(path: string): Effect {
  return { kind: "edit", path: realPathOf(path) };
}
