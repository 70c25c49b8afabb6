import { UserError } from "../../../platform/errors.ts";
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
  // Guards have already judged a call under one of these names.
  const unjudged = ["edit", "write"].includes(toolName) ? [] : located;
  for (const [index, { name, after }] of unjudged.entries()) {
    const verdict = await session.askGuards({
      toolName: "write",
      kind: "edit",
      readOnly: false,
      paths: [name],
      toolCallId: `${origin.toolCallId}/file-${index + 1}`,
      parentToolCallId: origin.toolCallId,
      input: { path: name, content: new TextDecoder().decode(after?.bytes) },
    });
    if (verdict?.block) throw new UserError(`Nothing was changed. ${verdict.reason ?? `A guard protects ${name}.`}`);
  }
  await session.writer.write(located, origin);
}
