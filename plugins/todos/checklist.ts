import { plural } from "atomic-agent/internal";
import { sanitizeLine, type Theme, truncate } from "atomic-agent/plugin";
import * as z from "zod";

const MAX_ROWS = 5;

const todoSchema = z.object({
  id: z.string(),
  title: z.string(),
  status: z.string(),
  assigned_to_session: z.string().optional(),
});
const detailsSchema = z.object({
  action: z.string(),
  todo: todoSchema.optional(),
  todos: z.array(todoSchema).optional(),
});

type Todo = z.infer<typeof todoSchema>;

/** The tasks that a conversation has worked on, as the `todo` tool last reported them. */
export class Checklist {
  readonly #todos = new Map<string, Todo>();

  /** Takes the details of one result of the tool. */
  record(details: unknown): void {
    const { action, todo, todos } = detailsSchema.safeParse(details).data ?? {};
    if (todo && action === "delete") this.#todos.delete(todo.id);
    else if (todo) this.#todos.set(todo.id, todo);
    // A listing brings news from other sessions, but does not make the project's backlog this conversation's.
    for (const [id, known] of todos ? this.#todos : []) {
      const listed = todos?.find((each) => each.id === id);
      if (listed || !isDone(known)) this.#todos.set(id, listed ?? { ...known, status: "closed" });
    }
  }

  /** A finished list stays in sight until the next prompt. */
  clearIfFinished(): void {
    if (this.#todos.values().every(isDone)) this.#todos.clear();
  }

  render(width: number, theme: Theme): string[] {
    const todos = [...this.#todos.values()];
    if (todos.length === 0) return [];
    // A long list shows the last finished task, and those that come next.
    const next = todos.findIndex((todo) => !isDone(todo));
    const first = Math.max(0, Math.min(next < 0 ? todos.length : next - 1, todos.length - MAX_ROWS));
    const rows = todos.slice(first, first + MAX_ROWS).map((todo) => {
      const title = sanitizeLine(todo.title);
      if (isDone(todo)) return ` ${theme.fg("success", "✓")} ${theme.fg("dim", title)}`;
      const active = todo.assigned_to_session !== undefined || /progress|doing/i.test(todo.status);
      return active ? ` ${theme.fg("accent", "●")} ${theme.bold(title)}` : ` ${theme.fg("dim", "○")} ${title}`;
    });
    const count = `   ${todos.filter(isDone).length} of ${plural(todos.length, "task")} done`;
    return [...rows, ...(todos.length > MAX_ROWS ? [theme.fg("dim", count)] : [])].map((row) => truncate(row, width));
  }
}

function isDone({ status }: Todo): boolean {
  return /^(closed|done)$/i.test(status.trim());
}
