import { defineTool } from "../define-tool.ts";
import type { Tool } from "../tool.ts";
import type { ToolSession } from "../tool-session.ts";
import { type TodoInput, todoInput } from "./todo-input.ts";

export function createTodoTool({ environment }: ToolSession): Tool<TodoInput> {
  return defineTool({
    name: "todo",
    kind: "control",
    description: "Keep a checklist for long work. status closed finishes a task.",
    schema: todoInput.omit({ tags: true, force: true }),
    accepts: () => todoInput,
    execute: async (input) => (await import("./todo-actions.ts")).runTodoAction(input, environment),
  });
}
