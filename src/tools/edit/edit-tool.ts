import type { ZodType } from "zod";
import { UserError } from "../../platform/errors.ts";
import type { JsonSchema } from "../../providers/messages.ts";
import type { Model } from "../../providers/model.ts";
import { parseScript } from "../hashline/script.ts";
import { isPatch, parsePatch, patchedPaths } from "../patch/parse-patch.ts";
import { fileNamed } from "../targets/guarded-paths.ts";
import { parametersOf, parseArguments, type Tool, type ToolInput } from "../tool.ts";
import type { ToolSession } from "../tool-session.ts";
import { anyShape, type EditInput, replacementsSchema, scriptSchema } from "./edit-input.ts";

const OFFERS = {
  hashline: {
    schema: scriptSchema,
    description: `Change files, all or none. \`input\` is a script: each file's latest [path#TAG] header, then its hunks. Each new line starts with +; send no old lines. Numbers refer to the tagged version and do not shift within a call.

[src/app.ts#9F3C]
replace 4..5:
+  const port = 8080;
delete 9..12
insert after 20:
+
+start(port);

Also insert before N:, insert head:. In replace, delete and insert after, \`block N\` is the whole function, class or statement that opens on line N. Replace only lines you were shown.
These two need no header or read:
append to test/a.ts:
+test("starts", start);
replace all /\\boldName\\((\\w+)/ in src test/*.ts:
+newName($1
The result gives the new tag: no need to read again.`,
  },
  patch: {
    schema: scriptSchema,
    description: `Change, add, move and delete files, all or none. \`input\` is a patch:

*** Begin Patch
*** Update File: src/app.py
@@ def start():
     load()
-    port = 80
+    port = 8080
*** Add File: notes.md
+First line
*** Delete File: old.py
*** End Patch

Put a file's hunks in order, each after @@, with only as much context as makes its place unique, and without the N: prefixes of read. \`*** Move to: <path>\` after an Update line renames. For one change in many places, send instead:
replace all /regex/ in <files, folders or globs>:
+new text, with $1
The result warns of broken syntax: no need to read again.`,
  },
  replace: {
    schema: replacementsSchema,
    description:
      "Change an existing file by replacing text. Each oldText must occur exactly once in the file as it is before the call, unless replaceAll is set, and may not overlap another. Copy it exactly, without the N: prefixes that read adds, and keep it as short as stays unique. Put all of a file's changes in one call.",
  },
};

export function createEditTool(session: ToolSession): Tool<EditInput> {
  const parameters = new Map<ZodType, JsonSchema>();
  const format = (): keyof typeof OFFERS => formatFor(session.environment.model);
  return {
    name: "edit",
    kind: "edit",
    label: "edit",
    get declaredName() {
      return format() === "patch" ? "apply_patch" : "edit";
    },
    get description() {
      return OFFERS[format()].description;
    },
    get parameters() {
      return parameters.getOrInsertComputed(OFFERS[format()].schema, (schema) => parametersOf(schema));
    },
    parse: (raw) => parseEdit(raw, format(), session),
    paths: (input) => (input.path ? [input.path] : pathsIn(input)).map((path) => fileNamed(path, session)),
    execute(input, { signal, toolCallId }) {
      const paths = pathsIn(input).map((path) => session.resolve(path));
      const context = { session, signal, toolCallId };
      return session.change(paths, async () => (await import("./edit.ts")).edit(input, paths, context));
    },
  };
}

function formatFor(model: Model | undefined): keyof typeof OFFERS {
  return model?.editFormat ?? (/\bgpt-|\bcodex\b/i.test(model?.id ?? "") ? "patch" : "hashline");
}

function pathsIn(input: EditInput): string[] {
  if ("edits" in input) return [input.path];
  if (isPatch(input.input)) return patchedPaths(parsePatch(input.input));
  const { sections, substitutions } = parseScript(input.input);
  return [...new Set([...sections.map(({ path }) => path), ...substitutions.flatMap(({ paths }) => paths)])];
}

function parseEdit(raw: ToolInput, offered: keyof typeof OFFERS, session: ToolSession): EditInput {
  const { input: script, path: named, edits = [], replaceAll, ...lone } = parseArguments("edit", anyShape, raw);
  const replacements = Object.keys(lone).length > 0 ? [...edits, lone] : edits;
  if (script && (replacements.length > 0 || replaceAll)) {
    throw new UserError("Send either `input` or `edits`, not both. Nothing was changed.");
  }
  if (replacements.length > 0 || (script === undefined && offered === "replace")) {
    const all = replaceAll ? replacements.map((each) => ({ replaceAll, ...each })) : replacements;
    return parseArguments("edit", replacementsSchema, { path: named, edits: all });
  }
  const { input } = parseArguments("edit", scriptSchema, { input: script });
  const paths = pathsIn({ input });
  if (named && !paths.some((path) => session.resolve(path) === session.resolve(named))) {
    throw new UserError(
      `path is ${named}, but input changes ${paths.join(", ")}. Send input alone. Nothing was changed.`,
    );
  }
  return paths.length === 1 ? { input, path: paths[0] } : { input };
}
