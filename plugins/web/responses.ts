// What a search or a fetch found is kept whole in a file, and shown to the model in part.

import { fairShare } from "atomic-agent/internal";
import { type ExtensionToolContext, type ToolResult, textResult, UserError } from "atomic-agent/plugin";
import * as z from "zod";
import type { Invocation, StoredInput } from "./parameters.ts";

const ENTRY_TYPE = "web_response";
const MAX_INLINE_CHARS = 30_000;

const itemsSchema = z.array(z.object({ kind: z.enum(["query", "url"]), key: z.string(), text: z.string() }));
/** The results of one query, or the content of one URL. */
export type Item = z.infer<typeof itemsSchema>[number];

const pointerSchema = z.object({ id: z.string(), file: z.string() });

/** Stores the items, and gives their text within the inline limit. */
export async function present(items: readonly Item[], { pi, ctx }: Invocation): Promise<string> {
  const file = await ctx.saveOutput(JSON.stringify(itemsSchema.parse(items)), "json");
  const id = file && crypto.randomUUID().slice(0, 8);
  if (id) pi.appendEntry(ENTRY_TYPE, { id, file } satisfies z.infer<typeof pointerSchema>);
  const lengths = items.map(({ text }) => text.length);
  const share = fairShare(lengths, MAX_INLINE_CHARS);
  const parts = items.map((item) => excerpt(item, id, 0, share));
  return [...parts, ...(id ? [`responseId: ${id}`] : [])].join("\n\n");
}

export async function readStored(input: StoredInput, ctx: ExtensionToolContext): Promise<ToolResult> {
  const { responseId, offset = 0 } = input;
  const items = await loadItems(responseId, ctx);
  const item = select(items, input);
  if (!item) {
    const keys = items.map(({ kind, key }) => `- ${kind}: ${key}`).join("\n");
    throw new UserError(`Name one of the parts of ${responseId}:\n${keys}`);
  }
  if (offset < 0 || offset > item.text.length) throw new UserError(`offset must be from 0 to ${item.text.length}.`);
  return textResult(excerpt(item, responseId, offset, MAX_INLINE_CHARS));
}

async function loadItems(id: string, { sessionManager }: ExtensionToolContext): Promise<Item[]> {
  const pointers = sessionManager
    .getEntries()
    .flatMap((entry) => (entry.type === "custom" && entry.customType === ENTRY_TYPE ? [entry.data] : []));
  const file = pointers.map((data) => pointerSchema.safeParse(data).data).find((pointer) => pointer?.id === id)?.file;
  const stored = file ? Bun.file(file).json() : undefined;
  const { data: items } = itemsSchema.safeParse(await stored?.catch(() => undefined));
  if (!items) throw new UserError(`Nothing is stored under "${id}". Search or fetch again.`);
  return items;
}

function select(items: readonly Item[], { url, urlIndex, query }: StoredInput): Item | undefined {
  if (urlIndex !== undefined) return items.filter(({ kind }) => kind === "url")[urlIndex];
  const wanted = url ?? query;
  if (wanted === undefined) return items.length === 1 ? items[0] : undefined;
  return items.find(({ key }) => key === wanted);
}

function excerpt({ kind, key, text }: Item, responseId: string | undefined, start: number, length: number): string {
  // Never between the halves of a surrogate pair.
  const end = start + length - Number((text.codePointAt(start + length - 1) ?? 0) > 0xffff);
  const shown = `--- ${key} ---\n${text.slice(start, end)}`;
  if (end >= text.length) return shown;
  const next = responseId ? `: get_search_content ${JSON.stringify({ responseId, [kind]: key, offset: end })}` : "";
  return `${shown}\n[${text.length - end} more characters${next}]`;
}
