import * as z from "zod";
import { count, defineTool } from "../define-tool.ts";
import { fileNamed, filesAddressed, oncePerPath } from "../targets/guarded-paths.ts";
import type { Selector } from "../targets/selector.ts";
import type { Tool } from "../tool.ts";
import type { ToolSession } from "../tool-session.ts";

const readSchema = z.object({ path: z.string().min(1) });
const readInput = readSchema.extend({ offset: count, limit: count });

type ReadInput = z.infer<typeof readInput>;

export function createReadTool(session: ToolSession): Tool<ReadInput> {
  return defineTool<ReadInput>({
    name: "read",
    description: `Read a file, directory, image, notebook, document (PDF, Office, EPUB) or URL. Text comes as a [path#TAG] header and N:text rows, up to 3000 lines or 48 KB at a time.
Add to the path: :50-80 or :5-9,40+10 or :200- for lines; :raw for bare text; :conflicts for merge conflicts.
Also a.zip:member, a.tar.gz:member, a.db (SQLite tables), a.db:table, a.db:table:key, a.db?q=SELECT…`,
    promptGuidelines: ["Look at files with read, search and find, not with cat, grep or ls in bash."],
    schema: readSchema,
    accepts: () => readInput,
    guardInputs: (input) => oncePerPath(input, filesAddressed(input.path, session)),
    async execute({ path, offset, limit }, { signal }) {
      const { openTarget } = await import("../targets/open-target.ts");
      return (await openTarget(path, { session, signal })).read(windowOf(offset, limit));
    },
  });
}

/** pi's way to name lines. */
function windowOf(offset: number | undefined, limit: number | undefined): Selector | undefined {
  if (!offset && !limit) return undefined;
  const first = offset || 1;
  return { ranges: [[first, limit ? first + limit - 1 : Number.POSITIVE_INFINITY]], exact: true };
}

const lsSchema = z.object({ path: z.string().optional(), limit: count });

export function createLsTool(session: ToolSession): Tool<z.infer<typeof lsSchema>> {
  return defineTool({
    name: "ls",
    description: "List a directory by name, dotfiles included, with / after directories. Up to `limit` (500) entries.",
    schema: lsSchema,
    guardInputs: (input) => oncePerPath(input, [fileNamed(input.path ?? ".", session)]),
    execute: async ({ path = ".", limit }) =>
      (await import("./directory.ts")).ls(session.resolve(path), limit, session),
  });
}
