import { UserError } from "../../platform/errors.ts";
import { refusePlaceholders } from "../../platform/secrets/masker.ts";
import { documentTypeOf } from "../documents/document-text.ts";
import { MAX_EDITABLE_BYTES, readWholeFile } from "../files/editable-file.ts";
import { type Content, linesOfContent, presentContent } from "../read/present-content.ts";
import { readLocal } from "../read/read-local.ts";
import { textResult } from "../tool.ts";
import { parseAddress } from "./address.ts";
import { schemeOf } from "./scheme-router.ts";
import { isEmptySelector, type Selector } from "./selector.ts";
import type { SearchSource, Target, TargetContext } from "./target.ts";

/** A page is seldom wanted whole, so the first read gives its start and saves the rest. */
const WEB_PAGE_LINES = 300;

export async function openTarget(written: string, context: TargetContext): Promise<Target> {
  const address = parseAddress(written, context.session.environment.cwd);
  switch (address.kind) {
    case "file":
      return fileTarget(address.path, address.selector, context);
    case "resource":
      return resourceTarget(address.url, address.selector, context);
    case "archive":
      return (await import("../archive/archive-target.ts")).archiveTarget(address.path, address.inner, context);
    case "sqlite":
      return (await import("../sqlite/sqlite-target.ts")).sqliteTarget(address.path, address.inner, context);
    case "conflict":
      return (await import("./conflict-target.ts")).conflictTarget(address.reference, context);
  }
}

function fileTarget(path: string, selector: Selector, context: TargetContext): Target {
  const name = context.session.nameOf(path);
  return {
    read: (window) => readLocal(path, { ...selector, ...window }, context),

    async write(content) {
      if (isEmptySelector(selector)) return (await import("../write/write-file.ts")).writeFile(path, content, context);
      throw new UserError(`write replaces a whole file and takes no selector. Use edit for some lines of ${name}.`);
    },

    async searchSources() {
      if (!documentTypeOf(path)) return [{ kind: "path", name, path, ranges: selector.ranges }];
      return sourcesOf({ name, bytes: readWholeFile(path, name, MAX_EDITABLE_BYTES) }, selector, context);
    },
  };
}

/** An address that a registered scheme answers: skill://, history://, https:// and extensions' own. */
function resourceTarget(url: string, selector: Selector, context: TargetContext): Target {
  const { session, signal } = context;
  const handler = session.environment.schemes.handlerFor(url);
  const request = { signal, raw: selector.raw ?? false };
  return {
    async read(window) {
      const resource = await handler.read(url, request);
      if (resource.kind === "file") return fileTarget(resource.path, selector, context).read(window);
      const previewLines = schemeOf(url)?.startsWith("http") ? WEB_PAGE_LINES : undefined;
      const shown = { ...selector, ...window };
      return presentContent({ ...resource, name: url }, { selector: shown, source: "resource", previewLines }, session);
    },

    async write(content) {
      if (!handler.write) throw new UserError(`${schemeOf(url)}:// is read-only. Write to a file instead.`);
      if (!isEmptySelector(selector)) throw new UserError(`write replaces all of ${url}. Drop the selector.`);
      refusePlaceholders(content);
      await handler.write(url, content, { signal });
      return textResult(`Wrote ${url}.`, { resolvedPath: url });
    },

    async searchSources() {
      const resource = await handler.read(url, request);
      if (resource.kind === "file") return fileTarget(resource.path, selector, context).searchSources();
      return sourcesOf({ ...resource, name: url }, selector, context);
    },
  };
}

async function sourcesOf(content: Content, { ranges }: Selector, { session }: TargetContext): Promise<SearchSource[]> {
  return [{ kind: "text", name: content.name, lines: (await linesOfContent(content, session)) ?? [], ranges }];
}
