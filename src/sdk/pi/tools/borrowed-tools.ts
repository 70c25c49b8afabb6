// bash, grep, find and ls with pi's arguments. Our own tools do the work, unless an extension's operations are given.

import { join, relative } from "node:path";
import * as z from "zod";
import { resolveToolPath } from "../../../tools/files/file-path.ts";
import { createLsTool as ownLs } from "../../../tools/read/read-tools.ts";
import { createFindTool as ownFind, createGrepTool as ownGrep } from "../../../tools/search/search-tools.ts";
import type { ShellToolOptions } from "../../../tools/shell/shell-input.ts";
import { createBashTool as ownBash } from "../../../tools/shell/shell-tool.ts";
import { type Tool, type ToolInput, type ToolResult, textResult } from "../../../tools/tool.ts";
import { ToolSession } from "../../../tools/tool-session.ts";
import { type ToolCall, type WrappableTool, wrappableTool } from "./definition.ts";

const DEFAULT_LIST_LIMIT = 500;

interface FindOperations {
  glob(pattern: string, cwd: string, options: { ignore: string[]; limit: number }): Bun.MaybePromise<string[]>;
}

interface LsOperations {
  readdir(path: string): Bun.MaybePromise<string[]>;
  stat(path: string): Bun.MaybePromise<{ isDirectory(): boolean }>;
}

const place = { path: z.string().optional(), limit: z.int().positive().optional() };

export function createBashTool(cwd: string, options: ShellToolOptions = {}): WrappableTool {
  const schema = z.object({ command: z.string(), timeout: z.number().optional().describe("In seconds") });
  const description = "Run a shell command, and get the end of its output.";
  return wrappableTool(cwd, { name: "bash", kind: "execute", description, schema }, (input, call) =>
    run((session) => ownBash(session, options), input, call),
  );
}

export function createGrepTool(cwd: string): WrappableTool {
  const flag = z.boolean().optional();
  const filters = { glob: z.string().optional(), ignoreCase: flag, literal: flag };
  const schema = z.object({ pattern: z.string(), ...place, ...filters, context: z.int().nonnegative().optional() });
  const description = "Search the contents of files for a pattern.";
  return wrappableTool(cwd, { name: "grep", kind: "search", description, schema }, (input, call) =>
    run(ownGrep, input, call),
  );
}

export function createFindTool(cwd: string, { operations }: { operations?: FindOperations } = {}): WrappableTool {
  const schema = z.object({ pattern: z.string(), ...place });
  const description = "Find files by a glob.";
  return wrappableTool(cwd, { name: "find", kind: "search", description, schema }, async (input, call) => {
    if (!operations) return run(ownFind, input, call);
    const { pattern, path = ".", limit = DEFAULT_LIST_LIMIT } = input;
    const root = resolveToolPath(path, cwd);
    const found = await operations.glob(pattern, root, { ignore: ["**/node_modules/**", "**/.git/**"], limit });
    const rows = found.map((file) => relative(root, resolveToolPath(file, root)));
    return listing(rows, limit);
  });
}

export function createLsTool(cwd: string, { operations }: { operations?: LsOperations } = {}): WrappableTool {
  const schema = z.object(place);
  const description = "List a directory.";
  return wrappableTool(cwd, { name: "ls", kind: "read", description, schema }, async (input, call) => {
    if (!operations) return run(ownLs, input, call);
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

function run(create: (session: ToolSession) => Tool, input: ToolInput, call: ToolCall): Promise<ToolResult> {
  const tool = create(new ToolSession(call.environment));
  return tool.execute(tool.parse(input), { ...call, isForProgram: true });
}
