// A session's tree as a list of rows. Nothing here recurses, since a session is mostly one very long chain.

import { type ToolCall, toolCallsOf } from "../../../providers/messages.ts";
import type { Settings } from "../../../runtime/config/settings.ts";
import type { SessionTreeNode } from "../../../runtime/session/tree.ts";
import { type EntrySummary, summarizeEntry } from "./entry-summary.ts";

export type TreeFilter = Settings["treeFilterMode"];

export interface TreeItem extends EntrySummary {
  id: string;
  node: SessionTreeNode;
  parent: TreeItem | undefined;
  /** On the path to the session's position. */
  active: boolean;
}

export interface OutlineRow {
  item: TreeItem;
  /** The lines that tie it to its branch. */
  guides: string;
  startsBranch: boolean;
  hasChildren: boolean;
}

const FILTERS: Record<TreeFilter, (item: TreeItem) => boolean> = {
  default: ({ kind, node }) => kind !== "bookkeeping" || node.label !== undefined,
  "no-tools": ({ kind }) => kind !== "bookkeeping" && kind !== "tool",
  "user-only": ({ kind }) => kind === "user",
  "labeled-only": ({ node }) => node.label !== undefined,
  all: () => true,
};

const GUIDES = {
  trunk: { joint: "", below: "" },
  branch: { joint: "├─ ", below: "│  " },
  lastBranch: { joint: "└─ ", below: "   " },
};

/** Every entry, each before its descendants and older branches first. */
export function itemsOf(roots: readonly SessionTreeNode[], activeIds: ReadonlySet<string>): TreeItem[] {
  const items: TreeItem[] = [];
  const calls = new Map<string, ToolCall>();
  const pending = roots.toReversed().map((node): [SessionTreeNode, TreeItem?] => [node]);
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [node, parent] = next;
    const { entry } = node;
    if (entry.type === "message" && entry.message.role === "assistant") {
      for (const call of toolCallsOf(entry.message)) calls.set(call.id, call);
    }
    const item = { ...summarizeEntry(entry, calls), id: entry.id, node, parent, active: activeIds.has(entry.id) };
    items.push(item);
    for (const child of node.children.toReversed()) pending.push([child, item]);
  }
  return items;
}

interface OutlineView {
  filter: TreeFilter;
  query: string;
  /** Entries whose descendants are hidden, except from a search. */
  folded: ReadonlySet<string>;
}

/** A hidden entry's children hang from its nearest ancestor that is shown. Only a fork indents. */
export function outline(items: readonly TreeItem[], { filter, query, folded }: OutlineView): OutlineRow[] {
  const words = (query.match(/\S+/g) ?? []).map((word) => new RegExp(RegExp.escape(word), "i"));
  const matches = ({ text, tag, node }: TreeItem): boolean =>
    words.every((word) => word.test(text) || word.test(tag) || word.test(node.label ?? ""));

  /** For each entry, the nearest one at or above it that is shown. */
  const nearestShown = new Map<TreeItem | undefined, TreeItem | undefined>();
  for (const item of items) {
    nearestShown.set(item, FILTERS[filter](item) && matches(item) ? item : nearestShown.get(item.parent));
  }
  const shown = items.filter((item) => nearestShown.get(item) === item);
  const children = Map.groupBy(shown, ({ parent }) => nearestShown.get(parent));

  /** The guides that run on below each row whose descendants are in sight. */
  const guidesBelow = new Map<TreeItem | undefined, string>([[undefined, ""]]);
  return shown.flatMap((item) => {
    const parent = nearestShown.get(item.parent);
    const [guides, siblings = []] = [guidesBelow.get(parent), children.get(parent)];
    if (guides === undefined) return [];
    const forks = siblings.length > 1;
    const branch = item === siblings.at(-1) ? GUIDES.lastBranch : GUIDES.branch;
    const { joint, below } = forks ? branch : GUIDES.trunk;
    if (words.length > 0 || !folded.has(item.id)) guidesBelow.set(item, guides + below);
    return { item, guides: guides + joint, startsBranch: forks || !parent, hasChildren: children.has(item) };
  });
}
