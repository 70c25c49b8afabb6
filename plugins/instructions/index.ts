// Instructions beyond the context files: their @imports, .claude/rules, and the AGENTS.md of a subfolder.
// docs/context-files.md is the guide.

import { existsSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { ancestorsOf, contextFilesIn, quoteContextFile } from "atomic-agent/internal";
import { type Contributions, type ExtensionAPI, isInside, resolvePath } from "atomic-agent/plugin";
import * as z from "zod";
import type { Instructions } from "./instructions.ts";

const RULES = ".claude/rules";
const MESSAGE_TYPE = "instructions";
const SHELL_WORD = /"([^"]*)"|'([^']*)'|[^\s;&|()<>=]+/g;
const MOST_WORDS = 100;

export const contributes: Contributions = { projectFiles: [RULES] };

export default function instructions(pi: ExtensionAPI): void {
  const allowed = pi.registerSettings("allowedImports", z.array(z.string()).default([]), { userOnly: true });
  const rules = join(pi.cwd, RULES);
  const hasRules = (): boolean => pi.isProjectTrusted() && existsSync(rules);
  let loaded: Promise<Instructions> | undefined;
  const load = (): Promise<Instructions> =>
    (loaded ??= import("./instructions.ts").then(
      ({ Instructions }) => new Instructions(pi, allowed(), hasRules() ? rules : undefined),
    ));
  /** Where the model has worked in this turn, and the folders and files dealt with since the context last changed. */
  const touched = new Set<string>();
  const handled = new Set<string>();
  let toPin = 0;

  pi.on("before_agent_start", async ({ systemPromptOptions: options }, ctx) => {
    const mayHaveMore = hasRules() || options.contextFiles.some(({ content }) => content.includes("@"));
    if (mayHaveMore && pi.getContextFiles()) options.contextFiles.push(...(await (await load()).standing(ctx)));
  });

  pi.on("before_tool_run", ({ paths, input }) => {
    const folder = resolvePath(typeof input.cwd === "string" ? input.cwd : ".", pi.cwd);
    const named = typeof input.command === "string" ? pathsInCommand(input.command, folder) : [];
    for (const path of [folder, ...named, ...paths.map((name) => resolvePath(name, pi.cwd))]) {
      if (path !== pi.cwd && isInside(pi.cwd, path) && !relative(pi.cwd, path).includes("node_modules"))
        touched.add(path);
    }
  });

  // A message after the tools' results leaves the cached prompt as it is.
  pi.on("turn_end", async ({ entries }, ctx) => {
    const paths = pi.getContextFiles() ? [...touched] : [];
    touched.clear();
    const folders = paths.flatMap((path) => ancestorsOf(path).slice(0, -ancestorsOf(pi.cwd).length).toReversed());
    const nested = [...new Set(folders)]
      .filter((folder) => !handled.has(folder) && existsSync(`${folder}/`))
      .flatMap(contextFilesIn);
    const scoped = (await loaded)?.rulesFor(paths) ?? [];
    const due = [...nested, ...scoped.filter((path) => !handled.has(path))];
    for (const path of [...folders, ...due]) handled.add(path);
    if (due.length === 0) return undefined;
    if (!pi.isProjectTrusted())
      return pi.warn(`${due[0]} is left out, since the project is not trusted. Use /trust or --approve.`);

    const known = ctx.contextEditor
      .contents()
      .messages.flatMap(({ message, state }) =>
        message.role === "custom" && message.customType === MESSAGE_TYPE && state !== "compacted"
          ? message.details
          : [],
      );
    const files = await (await load()).later(due, known, ctx);
    if (files.length === 0) return undefined;
    toPin++;
    const content = `These instructions apply to the files that you have just worked with.\n${files.map(quoteContextFile).join("\n")}`;
    const details = files.map(({ path }) => path);
    const message = { type: "custom_message", customType: MESSAGE_TYPE, content, details, display: false } as const;
    return { entries: [...entries, message] };
  });

  pi.on("turn_start", (_event, ctx) => {
    if (toPin === 0) return;
    const sent = ctx.sessionManager
      .getBranch()
      .filter((entry) => entry.type === "custom_message" && entry.customType === MESSAGE_TYPE);
    try {
      for (const { id } of sent.slice(-toPin)) ctx.contextEditor.pin(id);
    } catch {
      // There is no room for more pins. If a compaction takes the message, it is sent again.
    }
    toPin = 0;
  });
  pi.on("session_compact", () => handled.clear());
  pi.on("session_tree", () => handled.clear());
}

/** Where a command goes, and the paths with a slash that it names. A wrong guess costs only some instructions. */
function pathsInCommand(command: string, start: string): string[] {
  const words = [...command.matchAll(SHELL_WORD).take(MOST_WORDS)].map(
    ([bare, double, single]) => double ?? single ?? bare,
  );
  let folder = start;
  return words.flatMap((word, at) => {
    const before = words[at - 1] ?? "";
    const path = resolvePath(word, folder);
    if (/^(cd|pushd)$/.test(before)) folder = path;
    return (word.includes("/") || /^(cd|pushd|-C)$/.test(before)) && existsSync(dirname(path)) ? path : [];
  });
}
