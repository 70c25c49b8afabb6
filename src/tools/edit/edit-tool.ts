import * as z from "zod";
import { UserError } from "../../platform/errors.ts";
import { isJsonObject } from "../../platform/json-file.ts";
import type { JsonSchema } from "../../providers/messages.ts";
import { tidyArguments, unquote } from "../define-tool.ts";
import { parseScript } from "../hashline/script.ts";
import { fileNamed } from "../targets/guarded-paths.ts";
import { parametersOf, parseArguments, type Tool, type ToolInput } from "../tool.ts";
import type { ToolSession } from "../tool-session.ts";

const scriptSchema = z.object({ input: z.string() });
const replacementsSchema = z.object({
  path: z.string().min(1),
  edits: z.array(z.object({ oldText: z.string(), newText: z.string() })).min(1),
});

/** A script for one file also carries `path`, which is where guards written for pi look. */
export type EditInput = (z.infer<typeof scriptSchema> & { path?: string }) | z.infer<typeof replacementsSchema>;

const OFFERS = {
  hashline: {
    schema: scriptSchema,
    description: `Change existing files by line number. \`input\` is a script: for each file, the [path#TAG] header from your latest read, search, write or edit of it, then hunks.

replace N..M:  puts the rows below in place of lines N to M
delete N..M  takes no rows
insert before N: / insert after N: / insert head: / insert tail:
replace block N: / delete block N / insert after block N:  act on the whole function, class or statement that opens on line N

A row is + and then one line of new text, indentation included. A lone + is a blank line. Never send old lines, context or - rows.

[src/app.ts#9F3C]
replace 4..5:
+  const port = 8080;
delete 9..9
insert after 20:
+start(port);

Numbers refer to the tagged version and do not shift within a call. Keep ranges tight, and replace or delete only lines you have been shown. Either every file changes or none does. The result gives the new tag and numbers, so there is no need to read again.`,
  },
  replace: {
    schema: replacementsSchema,
    description:
      "Change an existing file by replacing text. Each oldText must occur exactly once in the file as it is before the call, and may not overlap another. Copy it exactly, without the N: prefixes that read adds, and keep it as short as stays unique. Put all of a file's changes in one call.",
  },
};

export function createEditTool(session: ToolSession): Tool<EditInput> {
  const parameters: Partial<Record<keyof typeof OFFERS, JsonSchema>> = {};
  const format = (): keyof typeof OFFERS => session.environment.model?.editFormat ?? "hashline";
  return {
    name: "edit",
    kind: "edit",
    label: "edit",
    get description() {
      return OFFERS[format()].description;
    },
    get parameters() {
      const offered = parameters[format()] ?? parametersOf(OFFERS[format()].schema);
      parameters[format()] = offered;
      return offered;
    },
    promptGuidelines: ["Change existing files with edit, not with write, sed or scripts."],
    parse: (raw) => parseEdit(tidyArguments(raw), format()),
    paths: (input) => pathsOf(input).map((path) => fileNamed(path, session)),
    execute(input, { signal, toolCallId }) {
      const named = "edits" in input ? [input] : parseScript(input.input);
      const paths = named.map(({ path }) => session.resolve(path));
      return session.change(paths, async () =>
        (await import("./edit.ts")).edit(input, { session, signal, toolCallId }),
      );
    },
  };
}

function pathsOf(input: EditInput): string[] {
  if ("edits" in input) return [input.path];
  return input.path ? [input.path] : parseScript(input.input).map(({ path }) => path);
}

function parseEdit(raw: ToolInput, offered: keyof typeof OFFERS): EditInput {
  const { edits, oldText = raw.old_string, newText = raw.new_string } = raw;
  const hasReplacements = edits !== undefined || oldText !== undefined;
  if (hasReplacements && raw.input) {
    throw new UserError("Send either `input` or `edits`, not both. Nothing was changed.");
  }
  if (hasReplacements || (raw.input === undefined && offered === "replace")) {
    const listed = unquote(edits) ?? [];
    const list = isJsonObject(listed) ? [listed] : listed;
    const all = Array.isArray(list) && oldText !== undefined ? [...list, { oldText, newText }] : list;
    return parseArguments("edit", replacementsSchema, { path: raw.path, edits: all });
  }
  const { input } = parseArguments("edit", scriptSchema, raw);
  const [first, ...others] = parseScript(input);
  return first && others.length === 0 ? { input, path: first.path } : { input };
}
