// The names under which servers' tools and prompts are offered.

import { mcpNamespace as namespaceOf } from "atomic-agent/internal";

export { namespaceOf };

/** The longest tool name that every provider accepts. */
const MAX_NAME_CHARS = 64;
const HASH_CHARS = 8;

export const NAME_PREFIX = "mcp__";

export interface Origin {
  server: string;
  name: string;
}

/** Gives each item a different name. One that is too long, or that collides, ends in a hash of where it is from. */
export function byOfferedName<Item extends Origin>(items: readonly Item[]): Map<string, Item> {
  const groups = Map.groupBy(items, ({ server, name }) => `${namespaceOf(server)}__${identifier(name)}`);
  return new Map(
    [...groups].flatMap(([plain, group]) =>
      group.map((item) => [group.length === 1 && plain.length <= MAX_NAME_CHARS ? plain : hashed(plain, item), item]),
    ),
  );
}

function identifier(name: string): string {
  return name.replace(/\W/g, "_");
}

function hashed(plain: string, { server, name }: Origin): string {
  const hash = hashOf(`${server}\0${name}`);
  return `${plain.slice(0, MAX_NAME_CHARS - HASH_CHARS - 1)}_${hash}`;
}

function hashOf(text: string): string {
  return Bun.SHA256.hash(text, "hex").slice(0, HASH_CHARS);
}
