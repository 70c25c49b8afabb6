import type { ReactNode } from "react";
import { messageOf } from "../../platform/errors.ts";
import type { ExtensionUI } from "../../runtime/extensions/api/ui.ts";
import type { AgentMessage } from "../../runtime/session/messages.ts";
import type { Task } from "../../runtime/tasks/api.ts";
import { ConversationPane } from "../kit/conversation-pane.tsx";
import { Dialog } from "../kit/dialog.tsx";
import { useTick } from "../kit/host.ts";
import { REFRESH_MS } from "./rows.ts";
import { readSessionMessages } from "./transcript.ts";

export interface Attachment {
  title: string;
  /** The task, for as long as it is at work in this process. */
  task(): Task | undefined;
  /** Its conversation otherwise: a session file, or the messages themselves. */
  record: string | readonly AgentMessage[];
  /** Closes the view. */
  signal?: AbortSignal;
}

/** Shows a task's conversation as it goes on, and lets the user steer it, until the user leaves. */
export async function attachToTask(ui: ExtensionUI, attachment: Attachment): Promise<void> {
  const { title, task, record, signal } = attachment;
  const stored = typeof record === "string" ? await readSessionMessages(record) : record;
  // The last task seen is held, so that its closing words are still shown after it has ended.
  let followed = task();
  const latest = (): readonly AgentMessage[] => {
    followed = task() ?? followed;
    return followed?.messages ?? stored;
  };
  while (
    await ui.custom<true>(
      (_tui, _theme, _keys, done) => <TaskDialog {...attachment} messages={latest} onSteer={() => done(true)} />,
      { signal },
    )
  ) {
    const text = await ui.input(`Steer ${title}`, "It reads this after its current tool calls");
    if (!text?.trim()) continue;
    await followed?.steer(text).catch((error) => ui.notify(`Not sent: "${text}". ${messageOf(error)}`, "warning"));
  }
}

function TaskDialog(props: Attachment & { messages(): readonly AgentMessage[]; onSteer(): void }): ReactNode {
  const { title, task, messages, onSteer } = props;
  useTick(REFRESH_MS);
  const activity = task()?.activity;
  const keys = [
    { key: ["tui.select.up", "tui.select.down"], label: "scroll" },
    activity !== undefined && { key: "tui.select.confirm", label: "steer", run: onSteer },
    { key: "app.tools.expand", label: "fold" },
  ];
  return (
    <Dialog title={`${title} · ${activity ?? "not running"}`} keys={keys}>
      <ConversationPane messages={messages()} task={task()} />
    </Dialog>
  );
}
