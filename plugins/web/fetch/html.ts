import { abortable } from "atomic-agent/internal";
import { UserError } from "atomic-agent/plugin";
import { decodeHTML } from "entities";
import type { HtmlJob } from "./html.worker.ts";

const CONVERSION_LIMIT_MS = 15_000;
/** Above this, building the tree alone takes longer than the limit, and hundreds of megabytes. */
const MAX_TAGS = 80_000;
const UNSEEN = "script, style, noscript, template, svg";
const BLOCKS = "p, div, br, li, caption, tr, pre, h1, h2, h3, h4, h5, h6";
/** What stands before and after text that would otherwise join its neighbour: 10⁶ is not 106. */
const MARKS: [selector: string, before: string, after: string][] = [
  ["sup", "^(", ")"],
  ["sub", "_(", ")"],
  ['s, del, strike, span[style*="line-through"]', "~~", "~~"],
  ["td, th", "| ", " "],
];

/** The main content of a page as Markdown, or failing that all of its text. */
export async function htmlToMarkdown(html: string, url: URL, signal: AbortSignal): Promise<string> {
  const isTractable = html.matchAll(/</g).drop(MAX_TAGS).next().done;
  const markdown =
    isTractable && (await convertInWorker({ html, url: url.href }, signal).catch(() => signal.throwIfAborted()));
  const text = markdown || plainTextOf(html);
  if (!text) throw new UserError("The page has no text. It may need JavaScript; look for another source.");
  return text;
}

/** A large page takes seconds, for which the interface must not freeze, and a hostile one takes for ever. */
async function convertInWorker(job: HtmlJob, signal: AbortSignal): Promise<string> {
  const worker = new Worker(new URL("./html.worker.ts", import.meta.url));
  const converted = new Promise<string>((resolve, reject) => {
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = reject;
  });
  worker.postMessage(job);
  try {
    return await abortable(converted, AbortSignal.any([signal, AbortSignal.timeout(CONVERSION_LIMIT_MS)]));
  } finally {
    worker.terminate();
  }
}

function plainTextOf(html: string): string {
  const rewriter = new HTMLRewriter();
  for (const [selector, before, after] of MARKS) {
    rewriter.on(selector, { element: (element) => void element.prepend(before).append(after) });
  }
  const text = rewriter
    .on("math", {
      element: (element) => void element.replace(element.getAttribute("alttext") ?? "[equation, not shown]"),
    })
    .on(UNSEEN, { element: (element) => void element.remove() })
    .on(BLOCKS, { element: (element) => void element.before("\n") })
    .on("*", { element: (element) => void (element.removed || element.removeAndKeepContent()) })
    .onDocument({ comments: (comment) => void comment.remove() })
    .transform(html);
  const lines = decodeHTML(text.replace(/<!doctype[^>]*>/i, "")).split("\n");
  return lines
    .map((line) => line.trim())
    .filter(Boolean)
    .join("\n");
}
