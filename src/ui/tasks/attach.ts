import { messageOf } from "../../platform/errors.ts";
import { sanitize } from "../../render/sanitize.ts";
import { truncate } from "../../render/text/width.ts";
import { wrap } from "../../render/text/wrap.ts";
import type { Theme } from "../../render/theme/theme.ts";
import type { DialogFactory } from "../../runtime/extensions/api/components.ts";
import type { ExtensionUI } from "../../runtime/extensions/api/ui.ts";
import type { AgentMessage } from "../../runtime/session/messages.ts";
import type { Task } from "../../runtime/tasks/api.ts";
import type { Hint } from "../widgets/rows.ts";
import { bodyHeight, framed, keyFor, live } from "./live.ts";
import { itemsOf, readSessionMessages, type TranscriptItem } from "./transcript.ts";

export interface Attachment {
  title: string;
  /** The task, for as long as it is at work in this process. */
  task(): Task | undefined;
  /** Its conversation otherwise: a session file, or the messages themselves. */
  record: string | readonly AgentMessage[];
}

/** Shows a task's conversation as it goes on, and lets the user steer it, until the user leaves. */
export async function attachToTask(ui: ExtensionUI, attachment: Attachment): Promise<void> {
  const { title, task, record } = attachment;
  const stored = typeof record === "string" ? await readSessionMessages(record) : record;
  // The last task seen is held, so that its closing words are still shown after it has ended.
  let followed = task();
  const latest = (): readonly AgentMessage[] => {
    followed = task() ?? followed;
    return followed?.messages ?? stored;
  };
  while (await ui.custom(conversationView(attachment, latest))) {
    const text = await ui.input(`Steer ${title}`, "It reads this after its current tool calls");
    if (!text?.trim()) continue;
    await followed?.steer(text).catch((error) => ui.notify(`Not sent: "${text}". ${messageOf(error)}`, "warning"));
  }
}

/** Its result is whether the user wants to steer. */
function conversationView(
  { title, task }: Attachment,
  messages: () => readonly AgentMessage[],
): DialogFactory<boolean> {
  return (tui, theme, keys, done) => {
    const drawn = new WeakMap<AgentMessage, { width: number; rows: string[] }>();
    const rowsOf = (message: AgentMessage, width: number): string[] => {
      const known = drawn.get(message);
      const rows =
        known?.width === width ? known.rows : itemsOf(message).flatMap((item) => drawItem(item, width, theme));
      drawn.set(message, { width, rows });
      return rows;
    };
    /** The first row shown, once the user has scrolled up; until then the view follows the end. */
    let pinned: number | undefined;
    let lastTop = 0;

    const visibleRows = (width: number): string[] => {
      const rows = messages().flatMap((message) => rowsOf(message, width));
      lastTop = Math.max(0, rows.length - bodyHeight(tui));
      const top = Math.min(pinned ?? lastTop, lastTop);
      return rows.slice(top, top + bodyHeight(tui));
    };

    return live(tui, {
      render(width) {
        const activity = task()?.activity;
        const body = visibleRows(Math.max(1, width - 2)).map((row) => ` ${row}`);
        const hints: Hint[] = [
          [keyFor(keys, "up") + keyFor(keys, "down"), "scroll"],
          [activity ? keyFor(keys, "confirm") : "", "steer"],
          [keyFor(keys, "cancel"), "back"],
        ];
        return framed({ title: `${title} · ${activity ?? "not running"}`, body, hints }, width, theme);
      },
      handleInput(data) {
        const moves = { up: -1, down: 1, pageUp: -bodyHeight(tui), pageDown: bodyHeight(tui) };
        const move = Object.entries(moves).find(([key]) => keys.matches(data, `tui.select.${key}`))?.[1];
        if (move) {
          const top = Math.max(0, (pinned ?? lastTop) + move);
          pinned = top < lastTop ? top : undefined;
        } else if (keys.matches(data, "tui.select.cancel")) done(false);
        else if (keys.matches(data, "tui.select.confirm") && task()) done(true);
      },
    });
  };
}

function drawItem({ speaker, text }: TranscriptItem, width: number, theme: Theme): string[] {
  const safe = sanitize(text);
  switch (speaker) {
    case "user":
      return [...wrap(safe, width - 2).map((row) => `${theme.fg("accent", "│")} ${row}`), ""];
    case "agent":
      return wrap(safe, width - 2).map((row) => `  ${row}`);
    case "call":
      return [theme.fg("toolTitle", truncate(`● ${safe}`, width))];
    case "result":
      return [theme.fg("dim", truncate(`  ${safe}`, width))];
    case "error":
      return wrap(safe, width - 2).map((row) => theme.fg("error", `  ${row}`));
  }
}
