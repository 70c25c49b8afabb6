import * as z from "zod";
import { count, defineTool, flag, stringList } from "../define-tool.ts";
import { fileNamed, filesAddressed } from "../targets/guarded-paths.ts";
import type { Tool } from "../tool.ts";
import type { ToolSession } from "../tool-session.ts";
import { searchedPaths, splitPaths } from "./scope.ts";

// The rarer arguments are not declared. A result names the one that would help.
const findSchema = z.object({ paths: stringList });
const findInput = findSchema.extend({
  hidden: flag,
  gitignore: flag,
  limit: count,
  timeout: z.number().optional(),
});
const piFindSchema = z.object({
  pattern: z.string().min(1),
  path: z.string().optional(),
  limit: count,
  paths: z.never("put the glob in paths, and send no pattern").optional(),
});

export type FindInput = z.infer<typeof findInput>;
export type PiFindInput = z.infer<typeof piFindSchema>;

export function createFindTool(session: ToolSession): Tool<FindInput | PiFindInput> {
  return defineTool<FindInput | PiFindInput>({
    name: "find",
    kind: "search",
    readOnly: true,
    description: "List files by folder or glob. A bare *.ts matches at any depth.",
    schema: findSchema,
    accepts: (raw) => ("pattern" in raw ? piFindSchema : findInput),
    paths(input) {
      const paths = "pattern" in input ? [input.path ?? "."] : splitPaths(input.paths, session);
      return paths.map((path) => fileNamed(path, session));
    },
    async execute(input, { signal }) {
      const { find, findByPattern } = await import("./find.ts");
      return "pattern" in input ? findByPattern(input, { session, signal }) : find(input, { session, signal });
    },
  });
}

const pattern = z.string().refine((text) => text.trim() !== "", "it is blank; to match blanks, write \\s");
const searchSchema = z.object({ pattern, paths: stringList.optional(), context: count });
const searchInput = searchSchema.extend({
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

export function createSearchTool(session: ToolSession): Tool<SearchInput> {
  return defineTool({
    name: "search",
    kind: "search",
    readOnly: true,
    description:
      "Search contents with a ripgrep regex, in folders, globs or files. Hits can be edited without a read. A few hits come with their whole function, so context (lines) is seldom needed.",
    schema: searchSchema,
    accepts: () => searchInput,
    paths: (input) => searchedPaths(input, session).flatMap((path) => filesAddressed(path, session)),
    execute: async (input, { signal, isForProgram }) =>
      (await import("./search.ts")).search(input, { session, signal, isForProgram }),
  });
}

const grepSchema = z.object({
  pattern: z.string().min(1),
  path: z.string().optional(),
  glob: z.string().optional(),
  ignoreCase: flag,
  literal: flag,
  context: count,
  limit: count,
});

export type GrepInput = z.infer<typeof grepSchema>;

export function createGrepTool(session: ToolSession): Tool<GrepInput> {
  return defineTool({
    name: "grep",
    kind: "search",
    readOnly: true,
    description:
      "Search file contents with a regex, or with plain text if `literal`. Gives up to `limit` (100) path:line: text rows, with `context` lines around each. `glob` narrows the files. Obeys .gitignore.",
    schema: grepSchema,
    paths: (input) => [fileNamed(input.path ?? ".", session)],
    execute: async (input, { signal }) => (await import("./grep.ts")).grep(input, { session, signal }),
  });
}
