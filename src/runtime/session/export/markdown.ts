import type { SecretMasker } from "../../../platform/secrets/masker.ts";
import { activeBranch, type Block, type Post } from "../../../render/html/document.ts";
import { sanitizeLine, sanitizeOutput, withoutControls } from "../../../render/sanitize.ts";
import { fenced } from "../messages.ts";
import type { SessionManager } from "../session-manager.ts";
import { toDocument } from "./document.ts";

/** The active branch, in the Markdown that GitHub displays. */
export function renderSessionMarkdown(session: SessionManager, secrets: SecretMasker): string {
  const document = toDocument(session, secrets);
  const active = activeBranch(document);
  const facts = document.facts.map(([name, value]) => `- ${name}: ${literal(value)}`).join("\n");
  const posts = document.posts.filter((_, index) => active.has(index));
  return `${[`# ${literal(document.title)}`, facts, ...posts.flatMap(renderPost)].join("\n\n")}\n`;
}

function renderPost({ author, heading, blocks }: Post): string[] {
  return [author === "note" ? `*${literal(heading)}*` : `## ${literal(heading)}`, ...blocks.map(renderBlock)];
}

function renderBlock(block: Block): string {
  switch (block.kind) {
    case "markdown":
      return withoutControls(block.text);
    case "text":
      return block.text
        .split("\n")
        .map((line) => `> ${literal(line)}  `)
        .join("\n");
    case "code":
      return fenced(sanitizeOutput(block.text), block.language);
    case "diff":
      return fenced(withoutControls(block.text), "diff");
    case "image":
      return "*(image)*";
    case "fold": {
      const summary = Bun.escapeHTML(sanitizeLine([block.title, block.subject].filter(Boolean).join(" ")));
      return [`<details><summary>${summary}</summary>`, ...block.blocks.map(renderBlock), "</details>"].join("\n\n");
    }
  }
}

function literal(text: string): string {
  return sanitizeLine(text).replace(/[\\`*_[\]<>#&~|]/g, "\\$&");
}
