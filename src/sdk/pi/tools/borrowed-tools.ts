// bash, grep, find and ls with pi's arguments. Our own tools do the work, unless an extension's operations are given.

import { join, relative } from "node:path";
import * as z from "zod";
import { getAgentDir } from "../../../platform/paths.ts";
import { SecretMasker } from "../../../platform/secrets/masker.ts";
import { SettingsManager } from "../../../runtime/config/settings-manager.ts";
import type { ExtensionContext } from "../../../runtime/extensions/api/context.ts";
import type { ToolEnvironment } from "../../../tools/environment.ts";
import { resolveToolPath } from "../../../tools/files/file-path.ts";
import { FileWriter } from "../../../tools/files/writer.ts";
import { SpillStore } from "../../../tools/output/spill-store.ts";
import { createLsTool as ownLs } from "../../../tools/read/read-tools.ts";
import { createFindTool as ownFind, createGrepTool as ownGrep } from "../../../tools/search/search-tools.ts";
import type { ShellToolOptions } from "../../../tools/shell/shell-input.ts";
import { createBashTool as ownBash } from "../../../tools/shell/shell-tool.ts";
import { SchemeRouter } from "../../../tools/targets/scheme-router.ts";
import { type Tool, type ToolInput, type ToolInvocation, type ToolResult, textResult } from "../../../tools/tool.ts";
import { ToolSession } from "../../../tools/tool-session.ts";
import { type WrappableTool, wrappableTool } from "./definition.ts";

const DEFAULT_LIST_LIMIT = 500;

type Awaitable<Value> = Value | Promise<Value>;

interface FindOperations {
  glob(pattern: string, cwd: string, options: { ignore: string[]; limit: number }): Awaitable<string[]>;
}

interface LsOperations {
  readdir(path: string): Awaitable<string[]>;
  stat(path: string): Awaitable<{ isDirectory(): boolean }>;
}

const place = { path: z.string().optional(), limit: z.int().positive().optional() };

export function createBashTool(cwd: string, options: ShellToolOptions = {}): WrappableTool {
  const schema = z.object({ command: z.string(), timeout: z.number().optional().describe("In seconds") });
  return wrappableTool(
    "bash",
    "Run a shell command, and get the end of its output.",
    schema,
    (input, invocation, ctx) => run(ownBash(new ToolSession(environmentOf(cwd, ctx)), options), input, invocation),
  );
}

export function createGrepTool(cwd: string): WrappableTool {
  const flag = z.boolean().optional();
  const filters = {
    glob: z.string().optional(),
    ignoreCase: flag,
    literal: flag,
    context: z.int().nonnegative().optional(),
  };
  const schema = z.object({ pattern: z.string(), ...place, ...filters });
  return wrappableTool("grep", "Search the contents of files for a pattern.", schema, (input, invocation, ctx) =>
    run(ownGrep(new ToolSession(environmentOf(cwd, ctx))), input, invocation),
  );
}

export function createFindTool(cwd: string, { operations }: { operations?: FindOperations } = {}): WrappableTool {
  const schema = z.object({ pattern: z.string(), ...place });
  return wrappableTool("find", "Find files by a glob.", schema, async (input, invocation, ctx) => {
    if (!operations) return run(ownFind(new ToolSession(environmentOf(cwd, ctx))), input, invocation);
    const { pattern, path = ".", limit = DEFAULT_LIST_LIMIT } = input;
    const root = resolveToolPath(path, cwd);
    const found = await operations.glob(pattern, root, { ignore: ["**/node_modules/**", "**/.git/**"], limit });
    return listing(
      found.map((file) => relative(root, resolveToolPath(file, root))),
      limit,
    );
  });
}

export function createLsTool(cwd: string, { operations }: { operations?: LsOperations } = {}): WrappableTool {
  return wrappableTool("ls", "List a directory.", z.object(place), async (input, invocation, ctx) => {
    if (!operations) return run(ownLs(new ToolSession(environmentOf(cwd, ctx))), input, invocation);
    const { path = ".", limit = DEFAULT_LIST_LIMIT } = input;
    const root = resolveToolPath(path, cwd);
    const rows: string[] = [];
    for (const name of (await operations.readdir(root)).toSorted().slice(0, limit)) {
      const status = await Promise.try(() => operations.stat(join(root, name))).catch(() => undefined);
      rows.push(status?.isDirectory() ? `${name}/` : name);
    }
    return listing(rows, limit);
  });
}

function listing(rows: string[], limit: number): ToolResult {
  const note = rows.length >= limit ? ["[There may be more. Raise limit.]"] : [];
  return textResult([...rows, ...note].join("\n") || "Nothing found.");
}

function run<Input extends ToolInput>(
  tool: Tool<Input>,
  input: ToolInput,
  invocation: ToolInvocation,
): Promise<ToolResult> {
  return tool.execute(tool.parse(input), { ...invocation, isForProgram: true });
}

/** These tools belong to no session, so they know of one only what the caller passes on. */
function environmentOf(cwd: string, ctx: ExtensionContext | undefined): ToolEnvironment {
  const sessionId = ctx?.sessionManager.getSessionId() ?? "";
  return {
    cwd,
    sessionId,
    model: ctx?.model,
    thinkingLevel: ctx?.thinkingLevel ?? "off",
    settings: SettingsManager.create(ctx?.cwd, undefined, { projectTrusted: ctx?.isProjectTrusted() }).values,
    writer: new FileWriter(cwd, getAgentDir()),
    spills: new SpillStore(sessionId || "extension"),
    schemes: new SchemeRouter(),
    secrets: new SecretMasker({ cwd, agentDir: getAgentDir() }),
    wrapShell: (operations) => operations,
    isHidden: () => false,
    isToolActive: () => false,
    pastDetails: () => [],
    resultsInContext: () => [],
  };
}
