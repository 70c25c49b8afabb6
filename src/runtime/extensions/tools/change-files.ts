import type { FileChange } from "../../../tools/files/file-change.ts";
import type { ToolInvocation } from "../../../tools/tool.ts";
import type { ExtensionSession } from "../extension-session.ts";

/** The model is behind what a tool changes, so a guard that keeps `write` from a file keeps every tool from it. */
export async function changeFilesInTool(
  session: ExtensionSession,
  changes: readonly FileChange[],
  { toolName, ...origin }: { toolName: string } & Pick<ToolInvocation, "toolCallId" | "signal">,
): Promise<void> {
  const located = session.writer.locate(changes);
  const writes = located.map(({ name, after }) => ({ path: name, content: new TextDecoder().decode(after?.bytes) }));
  // Guards have already judged a call under one of these names.
  if (toolName !== "edit" && toolName !== "write") await session.writer.askGuards("write", writes, origin.toolCallId);
  await session.writer.write(located, origin);
}
