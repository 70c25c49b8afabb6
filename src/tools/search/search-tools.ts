import { defineTool } from "../define-tool.ts";
import { fileNamed, filesAddressed } from "../targets/guarded-paths.ts";
import type { Tool } from "../tool.ts";
import type { ToolSession } from "../tool-session.ts";
import { searchedPaths, splitPaths } from "./scope.ts";
import {
  type FindInput,
  findInput,
  findSchema,
  type GrepInput,
  grepSchema,
  type PiFindInput,
  piFindSchema,
  type SearchInput,
  searchInput,
  searchSchema,
} from "./search-input.ts";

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
