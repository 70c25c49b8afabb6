import { Defuddle } from "defuddle/node";
import { parseHTML } from "linkedom";

declare const self: Worker;

export interface HtmlJob {
  html: string;
  url: string;
}

const CODE_OR_INNER_UNDERSCORES = /\\`|(`+)[\s\S]*?\1|(?<=[\p{L}\p{N}])((?:\\_)+)(?=[\p{L}\p{N}])/gu;

// Defuddle reports odd pages on the console, which is the user's screen.
Object.assign(console, { log() {}, warn() {}, error() {} });

self.onmessage = async ({ data: { html, url } }: MessageEvent<HtmlJob>): Promise<void> => {
  // Unlike a browser, linkedom does not supply the tags that HTML lets a page leave out.
  const { document } = parseHTML(/<body[\s>]/i.test(html) ? html : `<html><body>${html}</body></html>`);
  document.head.append(...document.querySelectorAll("body > title, body > head > title"));
  // Defuddle drops styles, and an old price would then join the new one.
  for (const struck of document.querySelectorAll('span[style*="line-through"]')) {
    struck.innerHTML = `<del>${struck.innerHTML}</del>`;
  }
  // Its asynchronous extractors call third parties.
  const { title, content } = await Defuddle(document, url, { markdown: true, useAsync: false });
  const body = withPlainIdentifiers(content.trim());
  self.postMessage(body && title ? `# ${title}\n\n${body}` : body);
};

/** The converter writes max_tokens as max\_tokens, which Markdown does not need and which no search would find. */
function withPlainIdentifiers(markdown: string): string {
  return markdown.replace(CODE_OR_INNER_UNDERSCORES, (whole, _fence, underscores?: string) =>
    underscores ? underscores.replaceAll("\\", "") : whole,
  );
}
