// Tool calls in the terms that an editor draws: a title, a kind, the places touched, and diffs.

import { existsSync } from "node:fs";
import type * as acp from "@agentclientprotocol/sdk";
import { parsePatch } from "diff";
import { objectOf } from "../../../platform/json-file.ts";
import { resolvePath } from "../../../platform/paths.ts";
import type { InputContent } from "../../../providers/messages.ts";
import { fenced } from "../../../runtime/session/messages.ts";
import type { ToolInput, ToolKind, ToolResult } from "../../../tools/tool.ts";

export interface CallFacts {
  toolCallId: string;
  toolName: string;
  args: ToolInput;
  kind: ToolKind;
  cwd: string;
  paths: readonly string[];
}

export function startedCall({ toolCallId, toolName, args, kind, cwd, paths: files }: CallFacts): acp.ToolCall {
  // As it was written, a path may name a line too.
  const paths = typeof args.path === "string" ? [args.path] : [...new Set(files)];
  const subject = [args.command, args.pattern, args.query, paths.join(", ")].find(
    (value) => typeof value === "string" && value,
  );
  return {
    toolCallId,
    title: subject ? `${toolName} ${subject}` : toolName,
    kind: kind === "control" || kind === "delegate" ? "other" : kind,
    status: "in_progress",
    locations: paths.filter((path) => !path.includes("://")).map((path) => locationOf(path, cwd)),
    rawInput: args,
  };
}

export function finishedCall(call: CallFacts, result: ToolResult, isError: boolean): acp.ToolCallUpdate {
  const { toolCallId } = call;
  const changes = isError ? [] : changesOf(call, result);
  if (changes.length === 0)
    return { toolCallId, status: isError ? "failed" : "completed", content: contentOf(result.content) };
  return {
    toolCallId,
    status: "completed",
    content: changes.map(({ path, oldText, newText }) => ({ type: "diff", path, oldText, newText })),
    locations: changes.map(({ path, line }) => ({ path, line })),
  };
}

/** Editors draw text as Markdown, which output is not. */
export function contentOf(blocks: readonly InputContent[]): acp.ToolCallContent[] {
  return blocks.map((block) => ({
    type: "content",
    content: block.type === "text" ? { type: "text", text: fenced(block.text.trimEnd()) } : block,
  }));
}

function locationOf(path: string, cwd: string): acp.ToolCallLocation {
  const literal = resolvePath(path, cwd);
  const [, file, line] = existsSync(literal) ? [] : (/^(.+?):L?(\d+)/.exec(path) ?? []);
  return file ? { path: resolvePath(file, cwd), line: Number(line) } : { path: literal };
}

/** Made from the stored patch, hunk by hunk, so that a loaded session shows what a live one did. */
function changesOf({ kind, args, cwd }: CallFacts, { details }: ToolResult): (acp.Diff & { line?: number })[] {
  if (kind !== "edit") return [];
  const { patch } = objectOf(details);
  if (typeof patch !== "string") {
    const { path, content } = args;
    const creates = typeof path === "string" && typeof content === "string" && !path.includes("://");
    return creates ? [{ path: resolvePath(path, cwd), oldText: null, newText: content }] : [];
  }
  return parsePatch(patch).flatMap(({ newFileName = "", hunks }) =>
    hunks.map(({ lines, newStart }) => ({
      path: resolvePath(newFileName, cwd),
      line: newStart + lines.findIndex((row) => !row.startsWith(" ")),
      oldText: side(lines, "-"),
      newText: side(lines, "+"),
    })),
  );
}

function side(rows: readonly string[], sign: "-" | "+"): string {
  return rows.flatMap((row) => (row.startsWith(" ") || row.startsWith(sign) ? `${row.slice(1)}\n` : [])).join("");
}
