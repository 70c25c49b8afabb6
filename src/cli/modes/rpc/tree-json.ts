import type { SessionTreeNode } from "../../../runtime/session/tree.ts";

/**
 * Each entry nests inside its parent, so a tree is as deep as its session is long. `JSON.stringify` takes quadratic
 * time in the depth, and then overflows the stack.
 */
export function treeJson(roots: readonly SessionTreeNode[]): string {
  const parts = ["["];
  const open = [{ siblings: roots, next: 0 }];
  for (let level = open.at(-1); level; level = open.at(-1)) {
    const node = level.siblings[level.next++];
    if (node) {
      const { children, ...fields } = node;
      parts.push(level.next > 1 ? "," : "", JSON.stringify(fields).slice(0, -1), ',"children":[');
      open.push({ siblings: children, next: 0 });
    } else {
      open.pop();
      parts.push(open.length > 0 ? "]}" : "]");
    }
  }
  return parts.join("");
}
