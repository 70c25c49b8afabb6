import { UserError } from "../../platform/errors.ts";
import { isLeafMarker, type LabelEntry, type SessionEntry } from "./entries.ts";
import { type ProjectedContext, Projection } from "./projection.ts";
import { addToTotals, emptyTotals } from "./totals.ts";

export interface SessionTreeNode {
  entry: SessionEntry;
  /** Oldest first. */
  children: SessionTreeNode[];
  label?: string;
  labelTimestamp?: string;
}

/** A session's entries in memory, its position among them, and what follows from both. */
export class SessionTree {
  /** In file order. */
  readonly entries: Map<string, SessionEntry>;
  /** The label in force for each entry that has one. */
  readonly labels = new Map<string, LabelEntry>();
  readonly totals = emptyTotals();
  name: string | undefined;
  #leafId: string | null = null;
  #projection: Projection | undefined;

  constructor(entries = new Map<string, SessionEntry>()) {
    this.entries = entries;
    for (const entry of entries.values()) this.#absorb(entry);
  }

  get leafId(): string | null {
    return this.#leafId;
  }

  get context(): ProjectedContext {
    this.#projection ??= new Projection(this.pathTo(this.#leafId));
    return this.#projection;
  }

  add(entry: SessionEntry): void {
    this.#projection = entry.parentId === this.#leafId ? this.#projection?.extend(entry) : undefined;
    this.entries.set(entry.id, entry);
    this.#absorb(entry);
  }

  moveTo(id: string | null): void {
    if (id !== null) this.require(id);
    if (id !== this.#leafId) this.#projection = undefined;
    this.#leafId = id;
  }

  require(id: string): SessionEntry {
    const entry = this.entries.get(id);
    if (!entry) throw new UserError(`This session has no entry with the id "${id}".`);
    return entry;
  }

  unusedId(): string {
    const id = crypto.randomUUID().slice(0, 8);
    return this.entries.has(id) ? this.unusedId() : id;
  }

  pathTo(id: string | null): SessionEntry[] {
    const path: SessionEntry[] = [];
    for (let entry = this.#find(id); entry; entry = this.#find(entry.parentId)) path.push(entry);
    return path.reverse();
  }

  /** The entry with this id, if it is the leaf or one of its ancestors. */
  onBranch(id: string): SessionEntry | undefined {
    let entry = this.#find(this.#leafId);
    while (entry && entry.id !== id) entry = this.#find(entry.parentId);
    return entry;
  }

  /** Leaf markers are bookkeeping, so they are left out, and their children take their place. */
  roots(): SessionTreeNode[] {
    const roots: SessionTreeNode[] = [];
    const childrenOf = new Map<string | null, SessionTreeNode[]>();
    for (const entry of this.entries.values()) {
      const siblings = childrenOf.get(entry.parentId) ?? roots;
      const labelled = this.labels.get(entry.id);
      const node = {
        entry,
        children: [],
        ...(labelled && { label: labelled.label, labelTimestamp: labelled.timestamp }),
      };
      if (!isLeafMarker(entry)) siblings.push(node);
      childrenOf.set(entry.id, isLeafMarker(entry) ? siblings : node.children);
    }
    return roots;
  }

  #find(id: string | null): SessionEntry | undefined {
    return id === null ? undefined : this.entries.get(id);
  }

  #absorb(entry: SessionEntry): void {
    this.#leafId = isLeafMarker(entry) ? entry.parentId : entry.id;
    addToTotals(this.totals, entry);
    if (entry.type === "session_info") this.name = entry.name?.trim() || undefined;
    if (entry.type !== "label") return;
    if (entry.label) this.labels.set(entry.targetId, entry);
    else this.labels.delete(entry.targetId);
  }
}
