// read, write and edit with pi's arguments, over operations that an extension may send to another machine.

import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import * as z from "zod";
import { UserError } from "../../../platform/errors.ts";
import { refusePlaceholders } from "../../../platform/secrets/masker.ts";
import { textBlock } from "../../../providers/messages.ts";
import { replaceInBytes } from "../../../tools/edit/replace-bytes.ts";
import { readFileVersion } from "../../../tools/files/file-change.ts";
import { realPathOf, resolveToolPath } from "../../../tools/files/file-path.ts";
import { withFilesLocked } from "../../../tools/files/file-queue.ts";
import { prepareImage, sniffImageType } from "../../../tools/images.ts";
import { splitLines } from "../../../tools/output/truncate.ts";
import { type ToolKind, type ToolResult, textResult } from "../../../tools/tool.ts";
import { type ToolCall, type WrappableTool, wrappableTool } from "./definition.ts";
import { truncateHead } from "./limits.ts";

interface FileOperations {
  readFile(path: string): Promise<Uint8Array> | Uint8Array;
  writeFile(path: string, content: string): unknown;
  mkdir(path: string): unknown;
  /** Rejects if the file may not be used. */
  access(path: string): unknown;
}

interface Options {
  operations?: Partial<FileOperations>;
}

const path = z.string().describe("Relative or absolute");
const lineCount = z.int().positive().optional();

export function createReadTool(cwd: string, { operations }: Options = {}): WrappableTool {
  const schema = z.object({ path, offset: lineCount.describe("The first line, from 1"), limit: lineCount });
  const description = "Read a text file or an image. Long text comes in pages.";
  return wrappableTool(cwd, { name: "read", kind: "read", description, schema }, async (input, { environment }) => {
    const file = resolveToolPath(input.path, cwd);
    const bytes = await read(file, operations);
    if (sniffImageType(bytes))
      return { content: [textBlock(`The image ${input.path}`), (await prepareImage(bytes)).image] };
    const text = new TextDecoder().decode(bytes);
    // A page may hold a part of a secret that could not be recognised alone.
    environment.secrets.known.learnText(file, text);
    return pageOf(text, input);
  });
}

export function createWriteTool(cwd: string, { operations }: Options = {}): WrappableTool {
  const schema = z.object({ path, content: z.string() });
  const description = "Create or replace a file, and any folders that it needs.";
  return wrappableTool(cwd, { name: "write", kind: kindOf(operations), description, schema }, (input, call) => {
    const file = resolveToolPath(input.path, cwd);
    refusePlaceholders(input.content);
    return withFilesLocked([file], async () => {
      await operations?.mkdir?.(dirname(file));
      await write(file, Buffer.from(input.content), operations, call);
      return textResult(`Wrote ${input.path}.`);
    });
  });
}

export function createEditTool(cwd: string, { operations }: Options = {}): WrappableTool {
  const schema = z.object({ path, edits: z.array(z.object({ oldText: z.string(), newText: z.string() })).min(1) });
  const description = "Replace text in a file. Each oldText must occur exactly once, and no two may overlap.";
  return wrappableTool(cwd, { name: "edit", kind: kindOf(operations), description, schema }, (input, call) => {
    const file = resolveToolPath(input.path, cwd);
    for (const { newText } of input.edits) refusePlaceholders(newText);
    return withFilesLocked([file], async () => {
      const { bytes, details } = replaceInBytes(await read(file, operations), input.edits, input.path);
      await write(file, bytes, operations, call);
      return textResult(`Edited ${input.path}.`, details);
    });
  });
}

/** A guard may put off its question about an `edit` until the writer has the diff, so only the writer's users are that. */
function kindOf(operations: Options["operations"]): ToolKind {
  return operations ? "other" : "edit";
}

async function read(file: string, operations: Options["operations"]): Promise<Uint8Array> {
  await operations?.access?.(file);
  return operations?.readFile ? operations.readFile(file) : readFileSync(file);
}

async function write(
  file: string,
  bytes: Uint8Array,
  operations: Options["operations"],
  { ctx, environment: { writer }, toolCallId, signal }: ToolCall,
): Promise<unknown> {
  if (!operations?.writeFile) {
    const changes = [{ path: file, before: readFileVersion(realPathOf(file)), after: { bytes } }];
    return ctx ? ctx.changeFiles(changes) : writer.write(writer.locate(changes), { toolCallId, signal });
  }
  const text = Buffer.from(bytes).toString();
  if (Buffer.from(text).equals(bytes)) return operations.writeFile(file, text);
  throw new UserError(`${file} is not UTF-8, and this tool would damage it. Change it with a shell command.`);
}

function pageOf(text: string, { offset = 1, limit }: { offset?: number; limit?: number }): ToolResult {
  const lines = splitLines(text);
  if (offset > Math.max(lines.length, 1)) throw new UserError(`The file has only ${lines.length} lines.`);
  const wanted = lines.slice(offset - 1, limit === undefined ? undefined : offset - 1 + limit);
  const { content, ...truncation } = truncateHead(wanted.map((line) => `${line}\n`).join(""));
  const next = offset + truncation.outputLines;
  const more =
    next <= lines.length ? `\n[Lines ${offset}-${next - 1} of ${lines.length}. Go on with offset=${next}.]` : "";
  return textResult(content + more, truncation.truncated ? { truncation } : undefined);
}
