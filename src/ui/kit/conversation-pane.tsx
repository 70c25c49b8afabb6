import { Box } from "ink";
import { type ReactNode, useEffect, useState } from "react";
import { shownText } from "../../render/text/line.ts";
import type { AgentMessage } from "../../runtime/session/messages.ts";
import type { Task } from "../../runtime/tasks/api.ts";
import { FrameScheduler } from "../screen/frame-scheduler.ts";
import { Viewport } from "../transcript/browse/viewport.ts";
import type { Transcript } from "../transcript/transcript.ts";
import { Lines } from "./dialog.tsx";
import { useBox, useHost, useKeys, useRedraw } from "./host.ts";
import { useScrolling } from "./scroll-pane.tsx";

/** A transcript that is kept in step with a list of messages. */
class Mirror {
  viewport: Viewport;
  #count = 0;
  #last: AgentMessage | undefined;

  constructor(readonly transcript: Transcript) {
    this.viewport = new Viewport(transcript.blocks);
  }

  sync(messages: readonly AgentMessage[]): void {
    // A compaction rewrites the list, where anything else adds to it.
    if (messages[this.#count - 1] !== this.#last) {
      this.transcript.showEntries([]);
      this.viewport = new Viewport(this.transcript.blocks);
      this.#count = 0;
    }
    this.transcript.addMessages(messages.slice(this.#count));
    this.#count = messages.length;
    this.#last = messages.at(-1);
  }
}

export interface ConversationPaneProps {
  messages: readonly AgentMessage[];
  /** The task that they are from, to show its answers and its tools' output as they arrive. */
  task?: Task;
}

/** Messages as the main transcript draws them. It follows the end until the user scrolls, and unfolds as that does. */
export function ConversationPane({ messages, task }: ConversationPaneProps): ReactNode {
  const host = useHost();
  const box = useBox();
  const redraw = useRedraw();
  const [mirror] = useState(() => {
    if (!host.transcript) throw new Error("A conversation can be shown only once a session has started.");
    // Tokens come faster than frames, and a request may come in the middle of React's rendering.
    const scheduler = new FrameScheduler(() => {
      redraw();
      return { rowsAdded: 0 };
    });
    return new Mirror(host.transcript.sibling(() => scheduler.request()));
  });
  const { transcript } = mirror;
  useEffect(() => transcript.dispose, [transcript]);
  useEffect(
    () =>
      task?.subscribe((event) => {
        if (event.type === "message_end") mirror.sync(task.messages);
        else mirror.transcript.handleEvent(event);
      }),
    [task, mirror],
  );
  mirror.sync(task?.messages ?? messages);
  const { viewport } = mirror;
  transcript.prepare(Math.max(1, box.width - 2), host.terminal.cellSize);
  viewport.height = Math.max(1, box.height ?? host.height);
  const rows = viewport.rows().map(({ line }) => shownText(line));
  useScrolling(box, viewport.height, (distance) => {
    viewport.scrollBy(distance);
    redraw();
  });
  const toggleFolds = (): void => {
    transcript.toolsExpanded = !transcript.toolsExpanded;
    redraw();
  };
  useKeys([{ key: "app.tools.expand", run: toggleFolds }]);
  const wanted = Math.min(host.height, viewport.blocks.totalRows);
  return (
    <Box ref={box.ref} flexDirection="column" height={wanted} flexGrow={1} paddingLeft={1}>
      <Lines rows={rows} />
    </Box>
  );
}
