import * as z from "zod";
import { flag, stringList } from "../define-tool.ts";

export const todoInput = z.object({
  action: z.enum(["list", "list-all", "get", "create", "update", "append", "delete", "claim", "release"]),
  id: z.string().optional(),
  title: z.string().optional(),
  status: z.string().optional(),
  tags: stringList.optional(),
  body: z.string().optional(),
  force: flag,
});

export type TodoInput = z.infer<typeof todoInput>;
