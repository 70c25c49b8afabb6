// Chooses what an export shows of a session's entries.

import { plural } from "../../../platform/plural.ts";
import type { SecretMasker } from "../../../platform/secrets/masker.ts";
import { inputTokensOf } from "../../../providers/cost.ts";
import type { InputContent, ToolResultMessage, Usage } from "../../../providers/messages.ts";
import { formatCount } from "../../../render/format.ts";
import type { Block, Post, SessionDocument } from "../../../render/html/document.ts";
import { renderPage } from "../../../render/html/page.ts";
import { messageOfEntry, type SessionEntry, usageOf } from "../entries.ts";
import { headingOf } from "../messages.ts";
import type { SessionManager } from "../session-manager.ts";
import { assistantBlocks, commandBlock, contentBlocks, subjectLine } from "./message-blocks.ts";
import { shareable } from "./shareable.ts";

type Content = Pick<Post, "author" | "heading" | "blocks">;

const MAX_TITLE_CHARS = 90;

/** Every branch of the session, as one self-contained page. */
export function renderSessionHtml(session: SessionManager, secrets: SecretMasker): string {
  return renderPage(toDocument(session, secrets));
}

export function toDocument(session: SessionManager, secrets: SecretMasker): SessionDocument {
  const entries = shareable(session.getEntries(), secrets);
  const results = resultsByAnswer(entries);
  const { cwd } = session.getHeader();
  const posts: Post[] = [];
  /** For each entry, its own post or else that of its nearest ancestor which has one. */
  const postOf = new Map<string | null, number>();
  for (const entry of entries) {
    const parent = postOf.get(entry.parentId) ?? -1;
    const isOpeningChoice = parent < 0 && (entry.type === "model_change" || entry.type === "thinking_level_change");
    const content = !isOpeningChoice && describeEntry(entry, results.get(entry.id) ?? [], cwd);
    if (content) posts.push({ ...content, parent, time: entry.timestamp, footnote: describeUsage(usageOf(entry)) });
    postOf.set(entry.id, content ? posts.length - 1 : parent);
    const post = posts[postOf.get(entry.id) ?? -1];
    if (post) post.label ??= session.getLabel(entry.id);
  }
  const prompt = posts.find(({ author }) => author === "user")?.blocks[0];
  const opening = prompt?.kind === "text" ? subjectLine(prompt.text) : "Session";
  const title =
    secrets.mask(session.getSessionName()) ??
    (opening.length > MAX_TITLE_CHARS ? `${opening.slice(0, MAX_TITLE_CHARS)}…` : opening);
  return { title, facts: factsOf(session, posts), posts, leaf: postOf.get(session.getLeafId()) ?? -1 };
}

/** Tool results are shown with their calls, so they are filed under the answer that made those. */
function resultsByAnswer(entries: readonly SessionEntry[]): Map<string, ToolResultMessage[]> {
  const results = new Map<string, ToolResultMessage[]>();
  for (const entry of entries) {
    const message = messageOfEntry(entry);
    const list = message?.role === "assistant" ? [] : results.get(entry.parentId ?? "");
    if (list) results.set(entry.id, list);
    if (message?.role === "toolResult") list?.push(message);
  }
  return results;
}

function describeEntry(entry: SessionEntry, results: ToolResultMessage[], cwd: string): Content | undefined {
  if (entry.type === "model_change") return note(`Model: ${entry.provider}/${entry.modelId}`);
  if (entry.type === "thinking_level_change") return note(`Thinking: ${entry.thinkingLevel}`);
  const message = messageOfEntry(entry);
  switch (message?.role) {
    case "user":
      return { author: "user", heading: "User", blocks: contentBlocks(message.content, "text") };
    case "assistant":
      return {
        author: "assistant",
        heading: String(message.model ?? "Assistant"),
        blocks: assistantBlocks(message, results, cwd),
      };
    case "bashExecution":
      return { author: "user", heading: "User", blocks: [commandBlock(message)] };
    case "custom": {
      if (!message.display) return undefined;
      const heading = headingOf(message);
      if (heading) return folded(heading, "What the agent was told", message.content);
      return note(String(message.customType), contentBlocks(message.content, "markdown"));
    }
    case "branchSummary":
      return folded("Returned from another branch", "Summary", message.summary);
    case "compactionSummary": {
      const heading = `Compacted from ${formatCount(message.tokensBefore)} tokens`;
      return folded(heading, "What the model kept", message.summary, message.verbatim && "code");
    }
    default:
      return undefined;
  }
}

function note(heading: string, blocks: Block[] = []): Content {
  return { author: "note", heading, blocks };
}

function folded(heading: string, title: string, content: string | InputContent[], kind?: "code"): Content {
  return note(heading, [{ kind: "fold", title, blocks: contentBlocks(content, kind ?? "markdown") }]);
}

function describeUsage(usage: Usage | undefined): string | undefined {
  if (!usage) return undefined;
  const { output, cost } = usage;
  const sent = inputTokensOf(usage);
  if (sent + output === 0) return undefined;
  return `${formatCount(sent)} in · ${formatCount(output)} out${cost.total > 0 ? ` · ${dollars(cost.total)}` : ""}`;
}

function factsOf(session: SessionManager, posts: readonly Post[]): SessionDocument["facts"] {
  const { userMessages, assistantMessages, toolCalls, tokens, cost, costUnknown } = session.totals;
  const models = new Set(posts.flatMap(({ author, heading }) => (author === "assistant" ? [heading] : [])));
  const { timestamp, cwd } = session.getHeader();
  return [
    ["Started", timestamp.slice(0, "2000-01-01".length)],
    ["Directory", cwd],
    ["Models", [...models].join(", ") || "none"],
    ["Messages", `${userMessages} user, ${assistantMessages} assistant, ${plural(toolCalls, "tool call")}`],
    [
      "Tokens",
      `${formatCount(tokens.input + tokens.cacheWrite)} in, ${formatCount(tokens.cacheRead)} cached, ${formatCount(tokens.output)} out`,
    ],
    ["Cost", costUnknown ? `unknown${cost > 0 ? `, at least ${dollars(cost)}` : ""}` : dollars(cost)],
  ];
}

function dollars(amount: number): string {
  return `$${Number(amount).toFixed(amount < 1 ? 4 : 2)}`;
}
