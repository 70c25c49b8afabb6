import { parseDiff } from "../code/diff.ts";
import { languageToHighlight } from "../code/highlight.ts";
import { sanitizeOutput, showControls, withoutControls } from "../sanitize.ts";
import { markTabs, restoreTabs } from "../text/tabs.ts";
import type { Block } from "./document.ts";
import { html, Markup } from "./markup.ts";

const MARKDOWN_OPTIONS = { noHtmlBlocks: true, noHtmlSpans: true, autolinks: { url: true } };
const FENCED_CODE = /<pre><code class="language-([^"]*)">([^<]*)<\/code><\/pre>/g;
/** A fence, as far as its lines are indented by as many spaces as its first. */
const FENCE = /^( *)(`{3,}|~{3,})(?![`~])[^\t\n]*\n(?:(?:\1(?! *\2).*)?\n)*(?:\1 *\2)?/gm;
const SAFE_LINK = /^(https?:\/\/|mailto:)/i;
/** Not SVG, which is a document of its own. */
const SAFE_IMAGE = /^image\/(png|jpeg|gif|webp)$/;
const DIFF_CLASSES = { "+": "added", "-": "removed", " ": "same" } as const;

/** Adds the languages of its code to `languages`. */
export function renderBlock(block: Block, languages: Set<string>): Markup {
  switch (block.kind) {
    case "markdown":
      return html`<div class="prose">${renderMarkdown(block.text, languages)}</div>`;
    case "text":
      return html`<div class="plain">${block.text}</div>`;
    case "code":
      return new Markup(codeElement(Bun.escapeHTML(sanitizeOutput(block.text)), block.language, languages));
    case "diff":
      return renderDiff(block.text);
    case "image":
      return SAFE_IMAGE.test(block.mimeType)
        ? html`<img alt="An image from the session" src="data:${block.mimeType};base64,${block.data}">`
        : html`<div class="plain">[${block.mimeType}]</div>`;
    case "fold": {
      const summary = html`<summary><b>${block.title}</b> <code>${showControls(block.subject ?? "")}</code></summary>`;
      return html`<details class="${block.state}"${block.state === "open" && " open"}>${summary}${block.blocks.map((inner) => renderBlock(inner, languages))}</details>`;
    }
  }
}

/** The page colours it when it comes into sight. */
function codeElement(escaped: string, languageName: string | undefined, languages: Set<string>): string {
  const language = languageToHighlight(escaped, languageName);
  if (language) languages.add(language);
  return `<pre><code${language ? ` data-language="${language}"` : ""}>${escaped}</code></pre>`;
}

function renderDiff(diff: string): Markup {
  const rows = parseDiff(diff).map(
    ({ sign, number, text }) =>
      html`<span class="${sign ? DIFF_CLASSES[sign] : "file"}" data-line="${number} ${sign ?? " "}">${restoreTabs(text)}\n</span>`,
  );
  return html`<pre class="diff">${rows}</pre>`;
}

/**
 * Raw HTML stays text, an image becomes a link, so that opening the page fetches nothing, and a link
 * must be to the web.
 */
function renderMarkdown(text: string, languages: Set<string>): Markup {
  const clean = withoutControls(text);
  // The parser would turn the tabs that indent code into spaces.
  const source = clean.includes("\t") ? clean.replace(FENCE, markTabs) : clean;
  const markup = Bun.markdown.html(source, MARKDOWN_OPTIONS);
  // An entity such as &#27; becomes a control character only when it is parsed.
  const parsed = source.includes("&#") ? showControls(markup) : markup;
  const rendered = (source === clean ? parsed : restoreTabs(parsed)).replace(
    FENCED_CODE,
    (_, language: string, code: string) => codeElement(code, language, languages),
  );
  if (!/<(a|img) /.test(rendered)) return new Markup(rendered);
  const rewriter = new HTMLRewriter()
    .on("a", { element: (link) => restrictLink(link, link.getAttribute("href")) })
    .on("img", {
      element: (image) => {
        // Attributes arrive still escaped.
        const [address, description] = ["src", "alt"].map((name) => new Markup(image.getAttribute(name) ?? ""));
        const label = html`[image: ${description}]`;
        const link = SAFE_LINK.test(address?.source ?? "") ? html`<a href="${address}">${label}</a>` : label;
        image.replace(link.source, { html: true });
      },
    });
  return new Markup(rewriter.transform(rendered));
}

function restrictLink(link: HTMLRewriterTypes.Element, address: string | null): void {
  if (!SAFE_LINK.test(address ?? "")) link.removeAndKeepContent();
}
