import { UserError } from "../../platform/errors.ts";
import { documentTypeOf } from "../documents/document-text.ts";
import { MAX_EDITABLE_BYTES, readWholeFile } from "../files/editable-file.ts";
import { linesOfContent } from "../read/present-content.ts";
import { readLocal } from "../read/read-local.ts";
import { isEmptySelector, type Selector } from "./selector.ts";
import type { Target, TargetContext } from "./target.ts";

export function fileTarget(path: string, selector: Selector, context: TargetContext): Target {
  const name = context.session.nameOf(path);
  return {
    read: (window) => readLocal(path, { ...selector, ...window }, context),

    async write(content) {
      if (!isEmptySelector(selector)) {
        throw new UserError(`write replaces a whole file and takes no selector. Use edit for some lines of ${name}.`);
      }
      return (await import("../write/write-file.ts")).writeFile(path, content, context);
    },

    async searchSources() {
      const { ranges } = selector;
      if (!documentTypeOf(path)) return [{ kind: "path", name, path, ranges }];
      const lines = await linesOfContent(
        { name, bytes: readWholeFile(path, name, MAX_EDITABLE_BYTES) },
        context.session,
      );
      return [{ kind: "text", name, lines: lines ?? [], ranges }];
    },
  };
}
