import * as z from "zod";
import { count, defineTool } from "../define-tool.ts";
import { fileNamed, filesAddressed } from "../targets/guarded-paths.ts";
import type { Selector } from "../targets/selector.ts";
import type { Tool } from "../tool.ts";
import type { ToolSession } from "../tool-session.ts";

const readSchema = z.object({ path: z.string().min(1) });
const readInput = readSchema.extend({ offset: count, limit: count, endLine: count });

type ReadInput = z.infer<typeof readInput>;

export function createReadTool(session: ToolSession): Tool<ReadInput> {
  return defineTool<ReadInput>({
    name: "read",
    kind: "read",
    readOnly: true,
    description:
      "Read a file, folder, image, document, archive, SQLite file or URL. Pick parts by name or line: a.py:Cart.total,helper,imports,50-80 or a.md:Heading or a.py:outline. Long code comes as an outline.",
    promptGuidelines: ["Look at code with read and search, not cat or grep: edit needs their tags."],
    schema: readSchema,
    accepts: () => readInput,
    paths: (input) => filesAddressed(input.path, session),
    async execute({ path, ...lines }, { signal, isForProgram }) {
      const { openTarget } = await import("../targets/open-target.ts");
      return (await openTarget(path, { session, signal, isForProgram })).read(windowOf(lines));
    },
  });
}

/** Other agents' ways to name lines. */
function windowOf({ offset, limit, endLine }: Omit<ReadInput, "path">): Selector | undefined {
  if (!offset && !limit && !endLine) return undefined;
  const first = offset || 1;
  const last = limit ? first + limit - 1 : Number.POSITIVE_INFINITY;
  return { ranges: [[first, Math.min(last, endLine || last)]] };
}

const lsSchema = z.object({ path: z.string().optional(), limit: count });

export function createLsTool(session: ToolSession): Tool<z.infer<typeof lsSchema>> {
  return defineTool({
    name: "ls",
    kind: "read",
    readOnly: true,
    description: "List a directory by name, dotfiles included, with / after directories. Up to `limit` (500) entries.",
    schema: lsSchema,
    paths: (input) => [fileNamed(input.path ?? ".", session)],
    execute: async ({ path = ".", limit }) =>
      (await import("./directory.ts")).ls(session.resolve(path), limit, session),
  });
}
