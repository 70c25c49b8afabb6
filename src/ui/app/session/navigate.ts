import type { Cancellable, NavigateOptions } from "../../../runtime/extensions/api/context.ts";
import { draftOf } from "../../editor/attachments.ts";
import type { App } from "../app.ts";

/** Moves in the session's tree. A prompt that was chosen goes into the editor, to be changed. */
export async function navigate(app: App, targetId: string, options?: NavigateOptions): Promise<Cancellable> {
  const { session, editor } = app;
  const { cancelled, editorText } = await session.navigateTree(targetId, options);
  const entry = session.sessionManager.getEntry(targetId);
  const prompt = entry?.type === "message" && entry.message.role === "user" ? entry.message : undefined;
  if (editorText !== undefined) editor.restore(draftOf(prompt ?? { content: editorText }));
  return { cancelled };
}
