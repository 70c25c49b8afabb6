import { messageOf, UserError } from "../../platform/errors.ts";
import type { Todo, TodoDetails } from "../details.ts";
import type { ToolEnvironment } from "../environment.ts";
import { fileError } from "../files/file-errors.ts";
import { errorResult, type ToolResult, textResult } from "../tool.ts";
import type { TodoInput } from "./todo-input.ts";
import { TodoStore } from "./todo-store.ts";

export async function runTodoAction(
  input: TodoInput,
  { cwd, sessionId }: ToolEnvironment,
): Promise<ToolResult<TodoDetails>> {
  const { action } = input;
  const store = new TodoStore(cwd);
  try {
    if (action === "list" || action === "list-all") return list(store, action);
    const todo = action === "create" ? create(store, input) : await act(store, input, sessionId);
    return textResult(JSON.stringify(printable(todo)), { action, todo });
  } catch (cause) {
    const error = fileError("write", store.directory, cause).message;
    return errorResult(error, { action, error });
  }
}

function list(store: TodoStore, action: "list" | "list-all"): ToolResult<TodoDetails> {
  const problems: string[] = [];
  const todos = store
    .ids()
    .flatMap((id) => {
      try {
        const { body: _body, ...summary } = store.get(id);
        return action === "list" && isClosed(summary.status) ? [] : [summary];
      } catch (error) {
        problems.push(messageOf(error));
        return [];
      }
    })
    .sort((a, b) => a.created_at.localeCompare(b.created_at));
  const groups = Object.groupBy(todos.map(printable), ({ status, assigned_to_session }) => {
    if (isClosed(status)) return "closed";
    return assigned_to_session ? "assigned" : "open";
  });
  return textResult([JSON.stringify({ assigned: [], open: [], closed: [], ...groups }), ...problems].join("\n"), {
    action,
    todos,
  });
}

function create(store: TodoStore, { title, tags = [], status, body = "" }: TodoInput): Todo {
  if (!title?.trim()) throw new UserError("create needs a title.");
  const id = crypto.randomUUID().slice(0, 8);
  const todo = { id, title, tags, status: status || "open", created_at: new Date().toISOString(), body };
  store.put(todo);
  return todo;
}

async function act(store: TodoStore, input: TodoInput, sessionId: string): Promise<Todo> {
  const id = /^#?(?:todo-)?([0-9a-f]{8})$/.exec(input.id?.trim().toLowerCase() ?? "")?.[1];
  if (!id) throw new UserError(`${input.action} needs an id such as TODO-1a2b3c4d. Use list to see them.`);
  if (input.action === "get") return store.get(id);
  return store.withLocked(id, (stored) => {
    if (input.action === "delete") {
      store.remove(id);
      return stored;
    }
    const todo = { ...stored, ...changeFor(stored, input, sessionId) };
    if (isClosed(todo.status)) todo.assigned_to_session = undefined;
    store.put(todo);
    return todo;
  });
}

function changeFor(
  todo: Todo,
  { action, title, status, tags, body, force }: TodoInput,
  sessionId: string,
): Partial<Todo> {
  if (action === "update") {
    return {
      title: title || todo.title,
      status: status || todo.status,
      tags: tags ?? todo.tags,
      body: body ?? todo.body,
    };
  }
  if (action === "append") {
    if (!body?.trim()) throw new UserError("append needs a body.");
    return { body: [todo.body, body].filter(Boolean).join("\n\n") };
  }
  if (action === "claim" && isClosed(todo.status)) {
    throw new UserError(`TODO-${todo.id} is closed. Update its status to reopen it.`);
  }
  const holder = todo.assigned_to_session;
  if (holder && holder !== sessionId && !force) {
    throw new UserError(`TODO-${todo.id} is claimed by session ${holder}. Pass force to ${action} it all the same.`);
  }
  return { assigned_to_session: action === "claim" ? sessionId : undefined };
}

function isClosed(status: string): boolean {
  return /^(closed|done)$/i.test(status.trim());
}

function printable<T extends { id: string }>({ id, ...fields }: T): Omit<T, "id"> & { id: string } {
  return { id: `TODO-${id}`, ...fields };
}
