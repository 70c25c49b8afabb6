import type { AgentSession } from "../../runtime/agent/agent-session.ts";
import type { View } from "../screen/view.ts";
import { excerpt } from "../widgets/excerpt.ts";
import { GUTTER_WIDTH, gutter, type Hint, hintRows, INDENT, withAside } from "../widgets/rows.ts";
import type { ViewContext } from "../widgets/view-context.ts";

const MAX_ROWS = 6;

/** The messages that wait for the agent, in the order of delivery, each with when it will be sent. */
export class QueueView implements View {
  readonly isCached = true;

  constructor(
    private readonly context: ViewContext,
    private readonly queue: () => AgentSession["queue"],
  ) {}

  render(columns: number, maxRows: number): string[] {
    const { steering, followUp, held } = this.queue();
    const waiting = [
      ...steering.map((text) => ({ text, when: held ? "held for your next message" : "after this step" })),
      ...followUp.map((text) => ({
        text,
        when: held ? "held, then when the agent is done" : "when the agent is done",
      })),
    ];
    if (waiting.length === 0) return [];
    const { theme, keys } = this.context;
    const width = columns - GUTTER_WIDTH - 1;
    const shown = waiting.slice(0, Math.max(1, Math.min(maxRows, MAX_ROWS) - 1));
    const rows = shown.map(({ text, when }) => {
      const label = theme.fg(held ? "warning" : "dim", when);
      return gutter(theme.fg("dim", "↳")) + withAside(theme.fg("muted", excerpt(text)), label, width);
    });
    const more = waiting.length > shown.length ? `+${waiting.length - shown.length}` : "";
    const hints: Hint[] = [
      [more, "more"],
      [held ? keys.text("tui.input.submit") : "", "to send"],
      [keys.text("app.message.dequeue"), "to edit"],
    ];
    const [hint = ""] = hintRows(theme, hints, width);
    return [...rows, INDENT + hint];
  }
}
