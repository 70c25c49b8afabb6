import { Defuddle } from "defuddle/node";
import { parseHTML } from "linkedom";

declare const self: Worker;

export interface HtmlJob {
  html: string;
  url: string;
}

// Defuddle reports odd pages on the console, which is the user's screen.
Object.assign(console, { log() {}, warn() {}, error() {} });

self.onmessage = async ({ data: { html, url } }: MessageEvent<HtmlJob>): Promise<void> => {
  // Unlike a browser, linkedom does not supply the tags that HTML lets a page leave out.
  const { document } = parseHTML(/<body[\s>]/i.test(html) ? html : `<html><body>${html}</body></html>`);
  document.head.append(...document.querySelectorAll("body > title, body > head > title"));
  // Its asynchronous extractors call third parties.
  const { title, content } = await Defuddle(document, url, { markdown: true, useAsync: false });
  const body = content.trim();
  self.postMessage(body && title ? `# ${title}\n\n${body}` : body);
};
