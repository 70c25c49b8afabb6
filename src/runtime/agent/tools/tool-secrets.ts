import type { SecretMasker } from "../../../platform/secrets/masker.ts";
import { textOf } from "../../../providers/messages.ts";
import type { Tool, ToolInput, ToolInvocation, ToolResult } from "../../../tools/tool.ts";
import type { SourceInfo } from "../../resources/source-info.ts";

const FILE_WRITERS = ["edit", "write", "apply_patch"];

/** An extension's tool of the same name would store the placeholder itself. */
export function restoresSecrets({ name, sourceInfo }: Tool & { sourceInfo?: SourceInfo | undefined }): boolean {
  return FILE_WRITERS.includes(name) && sourceInfo === undefined;
}

/** Runs a tool, and learns the secrets of the files that it comes near, so that they are masked in its result. */
export async function executeNearSecrets(
  tool: Tool,
  input: ToolInput,
  invocation: ToolInvocation,
  { known }: SecretMasker,
): Promise<ToolResult> {
  const { command, path, cwd } = input;
  await known.projectLearned(invocation.signal);
  if (typeof path === "string") known.learnPath(path);
  if (typeof command !== "string") return tool.execute(input, invocation);
  const folder = typeof cwd === "string" ? cwd : ".";
  known.learnCommand(command, folder);
  const result = await tool.execute(input, invocation);
  // The command may have made such a file, or found one.
  known.learnCommand(command, folder, textOf(result.content));
  return result;
}
