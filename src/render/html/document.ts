// A session as an export shows it. Every string is plain text that anybody may have written.

export type Block =
  | { kind: "markdown" | "text"; text: string }
  | { kind: "code"; text: string; language?: string }
  | { kind: "diff"; text: string }
  | { kind: "image"; data: string; mimeType: string }
  | { kind: "fold"; title: string; subject?: string; state?: "open" | "failed"; blocks: Block[] };

export interface Post {
  /** The index of the post before it on its branch, which is lower than its own; -1 for a root. */
  parent: number;
  /** A note is something that happened, such as a compaction or a change of model. */
  author: "user" | "assistant" | "note";
  heading: string;
  time: string;
  label?: string;
  /** Tokens and cost. */
  footnote?: string;
  blocks: Block[];
}

export interface SessionDocument {
  title: string;
  facts: [name: string, value: string][];
  posts: Post[];
  /** The index of the last post of the active branch. */
  leaf: number;
}

/** The indexes of the posts on the active branch. */
export function activeBranch({ posts, leaf }: SessionDocument): Set<number> {
  const indexes: number[] = [];
  for (let index = leaf; index >= 0; index = posts[index]?.parent ?? -1) indexes.push(index);
  return new Set(indexes.reverse());
}
