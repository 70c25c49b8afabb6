// Addresses that a registered scheme answers: skill://, history://, https:// and extensions' own.

import { UserError } from "../../platform/errors.ts";
import { refusePlaceholders } from "../../platform/secrets/masker.ts";
import { type Content, linesOfContent, presentContent } from "../read/present-content.ts";
import { textResult } from "../tool.ts";
import { fileTarget } from "./file-target.ts";
import { type Resource, schemeOf } from "./scheme-router.ts";
import { isEmptySelector, type Selector } from "./selector.ts";
import type { Target, TargetContext } from "./target.ts";

/** A page is seldom wanted whole, so the first read gives its start and saves the rest. */
const WEB_PAGE_LINES = 300;

export function resourceTarget(url: string, selector: Selector, context: TargetContext): Target {
  const { session, signal } = context;
  const handler = session.environment.schemes.handlerFor(url);
  const fetch = async (): Promise<Resource> => handler.read(url, { signal, raw: selector.raw ?? false });
  const contentOf = (resource: Exclude<Resource, { kind: "file" }>): Content =>
    resource.kind === "text" ? { name: url, text: resource.text } : { name: url, ...resource };

  return {
    async read(window) {
      const resource = await fetch();
      if (resource.kind === "file") return fileTarget(resource.path, selector, context).read(window);
      const previewLines = schemeOf(url)?.startsWith("http") ? WEB_PAGE_LINES : undefined;
      return presentContent(
        contentOf(resource),
        { selector: { ...selector, ...window }, source: "resource", previewLines },
        session,
      );
    },

    async write(content) {
      if (!handler.write) throw new UserError(`${schemeOf(url)}:// is read-only. Write to a file instead.`);
      if (!isEmptySelector(selector)) throw new UserError(`write replaces all of ${url}. Drop the selector.`);
      refusePlaceholders(content);
      await handler.write(url, content, { signal });
      return textResult(`Wrote ${url}.`, { resolvedPath: url });
    },

    async searchSources() {
      const resource = await fetch();
      if (resource.kind === "file") return fileTarget(resource.path, selector, context).searchSources();
      return [
        {
          kind: "text",
          name: url,
          lines: (await linesOfContent(contentOf(resource), session)) ?? [],
          ranges: selector.ranges,
        },
      ];
    },
  };
}
