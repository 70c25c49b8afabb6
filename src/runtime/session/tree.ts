import { UserError } from "../../platform/errors.ts";
import { isLeafMarker, type SessionEntry } from "./entries.ts";
import { type ProjectedContext, Projection } from "./projection.ts";
import { addToTotals, emptyTotals, type SessionTotals } from "./totals.ts";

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
  #entries = new Map<string, SessionEntry>();
  /** The label in force for each entry that has one. */
  readonly #labels = new Map<string, SessionEntry<"label">>();
  #totals = emptyTotals();
  #name: string | undefined;
  #leafId: string | null = null;
  #projection: Projection | undefined;

  /** What the model sees. It is kept up to date, so reading it is free. */
  get context(): ProjectedContext {
    this.#projection ??= new Projection(this.getBranch());
    return this.#projection;
  }

  get totals(): Readonly<SessionTotals> {
    return this.#totals;
  }

  getSessionName(): string | undefined {
    return this.#name;
  }

  /** Every branch, in file order. */
  getEntries(): SessionEntry[] {
    return [...this.#entries.values()];
  }

  getEntryCount(): number {
    return this.#entries.size;
  }

  getEntry(id: string | null): SessionEntry | undefined {
    return id === null ? undefined : this.#entries.get(id);
  }

  requireEntry(id: string): SessionEntry {
    const entry = this.#entries.get(id);
    if (!entry) throw new UserError(`This session has no entry with the id "${id}".`);
    return entry;
  }

  getLeafId(): string | null {
    return this.#leafId;
  }

  getLeafEntry(): SessionEntry | undefined {
    return this.getEntry(this.#leafId);
  }

  /** The path from the root to an entry, or to the leaf. */
  getBranch(id: string | null = this.#leafId): SessionEntry[] {
    const path: SessionEntry[] = [];
    for (let entry = this.getEntry(id); entry; entry = this.getEntry(entry.parentId)) path.push(entry);
    return path.reverse();
  }

  getChildren(parentId: string): SessionEntry[] {
    return this.getEntries().filter((entry) => entry.parentId === parentId);
  }

  getLabel(id: string): string | undefined {
    return this.#labels.get(id)?.label;
  }

  /** Leaf markers are bookkeeping, so they are left out, and their children take their place. */
  getTree(): SessionTreeNode[] {
    const roots: SessionTreeNode[] = [];
    const childrenOf = new Map<string | null, SessionTreeNode[]>();
    for (const entry of this.#entries.values()) {
      const siblings = childrenOf.get(entry.parentId) ?? roots;
      const label = this.#labels.get(entry.id);
      const node = { entry, children: [], ...(label && { label: label.label, labelTimestamp: label.timestamp }) };
      if (!isLeafMarker(entry)) siblings.push(node);
      childrenOf.set(entry.id, isLeafMarker(entry) ? siblings : node.children);
    }
    return roots;
  }

  /** Moves the leaf in memory only: the move is kept once something is appended there. */
  branch(id: string | null): void {
    if (id !== null) this.requireEntry(id);
    if (id !== this.#leafId) this.#projection = undefined;
    this.#leafId = id;
  }

  resetLeaf(): void {
    this.branch(null);
  }

  /** The path to `leafId` as a session of its own. Labels belong to a whole file, so they are set again at its end. */
  protected copyBranch(leafId: string | null): Map<string, SessionEntry> {
    const path = leafId === null ? [] : this.getBranch(this.requireEntry(leafId).id);
    const isKept = (entry: SessionEntry): boolean => entry.type !== "label" && !isLeafMarker(entry);
    const kept = path.filter(isKept).map((entry) => {
      if (entry.type !== "compaction") return entry;
      const tailStart = path.findIndex(({ id }) => id === entry.firstKeptEntryId);
      return tailStart < 0 ? entry : { ...entry, firstKeptEntryId: path.slice(tailStart).find(isKept)?.id ?? null };
    });
    return chain([...kept, ...kept.flatMap(({ id }) => this.#labels.get(id) ?? [])]);
  }

  protected replaceEntries(entries: Map<string, SessionEntry>): void {
    this.#leafId = null;
    this.#entries = entries;
    this.#labels.clear();
    this.#totals = emptyTotals();
    this.#name = undefined;
    this.#projection = undefined;
    for (const entry of entries.values()) this.#absorb(entry);
  }

  protected add(entry: SessionEntry): void {
    this.#projection = entry.parentId === this.#leafId ? this.#projection?.extend(entry) : undefined;
    this.#entries.set(entry.id, entry);
    this.#absorb(entry);
  }

  #absorb(entry: SessionEntry): void {
    this.#leafId = isLeafMarker(entry) ? entry.parentId : entry.id;
    addToTotals(this.#totals, entry);
    if (entry.type === "session_info") this.#name = entry.name?.trim() || undefined;
    if (entry.type !== "label") return;
    if (entry.label) this.#labels.set(entry.targetId, entry);
    else this.#labels.delete(entry.targetId);
  }
}

/** Copies of the entries by id, each the child of the one before it. */
export function chain(entries: readonly SessionEntry[]): Map<string, SessionEntry> {
  return new Map(entries.map((entry, index) => [entry.id, { ...entry, parentId: entries[index - 1]?.id ?? null }]));
}
