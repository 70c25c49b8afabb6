import * as z from "zod";
import { count, flag, stringList } from "../define-tool.ts";

// The rarer arguments are not declared. A result names the one that would help.
export const findSchema = z.object({ paths: stringList });
export const findInput = findSchema.extend({
  hidden: flag,
  gitignore: flag,
  limit: count,
  timeout: z.number().optional(),
});
export const piFindSchema = z.object({
  pattern: z.string().min(1),
  path: z.string().optional(),
  limit: count,
  paths: z.never("put the glob in paths, and send no pattern").optional(),
});

export type FindInput = z.infer<typeof findInput>;
export type PiFindInput = z.infer<typeof piFindSchema>;

const pattern = z.string().refine((text) => text.trim() !== "", "it is blank; to match blanks, write \\s");
export const searchSchema = z.object({ pattern, paths: stringList.optional(), context: count });
export const searchInput = searchSchema.extend({
  gitignore: flag,
  skip: count,
  i: flag,
  case: flag,
  literal: flag,
  glob: z
    .string()
    .refine((glob) => !glob.startsWith("!"), "name what to search, not what to leave out")
    .optional(),
  ignoreCase: flag,
  path: z.string().optional(),
});

export type SearchInput = z.infer<typeof searchInput>;

export const grepSchema = z.object({
  pattern: z.string().min(1),
  path: z.string().optional(),
  glob: z.string().optional(),
  ignoreCase: flag,
  literal: flag,
  context: count,
  limit: count,
});

export type GrepInput = z.infer<typeof grepSchema>;
