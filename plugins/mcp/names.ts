// The names under which servers' tools and prompts are offered.

import { mcpNamespace } from "atomic-agent/internal";

/** The longest tool name that every provider accepts. */
const MAX_NAME_CHARS = 64;
const HASH_CHARS = 8;

interface Origin {
  server: string;
  name: string;
}

/** Gives each item a different name. One that is too long, or that collides, ends in a hash of where it is from. */
export function byOfferedName<Item extends Origin>(items: readonly Item[]): Map<string, Item> {
  const groups = Map.groupBy(items, ({ server, name }) => `${mcpNamespace(server)}__${name.replace(/\W/g, "_")}`);
  return new Map(
    [...groups].flatMap(([plain, group]) =>
      group.map((item) => [group.length === 1 && plain.length <= MAX_NAME_CHARS ? plain : hashed(plain, item), item]),
    ),
  );
}

function hashed(plain: string, { server, name }: Origin): string {
  const hash = Bun.SHA256.hash(`${server}\0${name}`, "hex").slice(0, HASH_CHARS);
  return `${plain.slice(0, MAX_NAME_CHARS - HASH_CHARS - 1)}_${hash}`;
}
