import * as z from "zod";
import { defineTool } from "../define-tool.ts";
import { filesAddressed, pathsBehind } from "../targets/guarded-paths.ts";
import type { Tool } from "../tool.ts";
import type { ToolSession } from "../tool-session.ts";

const path = z
  .string()
  .min(1)
  .refine((text) => !text.endsWith("/") || text.includes("://"), "it names a folder; add the file's name");
const schema = z.object({ path, content: z.string() });
/** Models send the content of a JSON file as JSON. */
const json = z
  .union([z.looseObject({}), z.array(z.unknown())])
  .transform((value) => `${JSON.stringify(value, null, 2)}\n`);
const jsonSchema = z.object({ path, content: json });

export function createWriteTool(session: ToolSession): Tool<z.infer<typeof schema>> {
  return defineTool({
    name: "write",
    kind: "edit",
    description:
      "Create a file, or replace one that you have read in full. For archive members and SQLite rows, see atomic://docs/tool-targets.md",
    schema,
    accepts: ({ content }) => (typeof content === "object" && content ? jsonSchema : schema),
    paths: (input) => filesAddressed(input.path, session),
    execute: ({ path, content }, { signal, toolCallId }) =>
      session.change(pathsBehind(path, session), async () => {
        const { openTarget } = await import("../targets/open-target.ts");
        return (await openTarget(path, { session, signal, toolCallId })).write(content);
      }),
  });
}
