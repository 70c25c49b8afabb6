import * as z from "zod";
import { defineTool, flag, stringList } from "../define-tool.ts";
import type { Tool } from "../tool.ts";
import type { ToolSession } from "../tool-session.ts";

const schema = z.object({
  action: z.enum(["list", "list-all", "get", "create", "update", "append", "delete", "claim", "release"]),
  id: z.string().optional(),
  title: z.string().optional(),
  status: z.string().optional(),
  tags: stringList.optional(),
  body: z.string().optional(),
  force: flag,
});

export type TodoInput = z.infer<typeof schema>;

export function createTodoTool({ environment }: ToolSession): Tool<TodoInput> {
  return defineTool({
    name: "todo",
    kind: "control",
    description: "Keep a checklist for long work. status closed finishes a task.",
    schema: schema.omit({ tags: true, force: true }),
    accepts: () => schema,
    execute: async (input) => (await import("./todo-actions.ts")).runTodoAction(input, environment),
  });
}
