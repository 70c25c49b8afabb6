import { byLengthAsc, extendedMatch, Fzf } from "fzf";

/**
 * The items whose name has the letters of each word of the query in order, best first; then those whose description
 * has the words themselves. Prose is never matched loosely, since nearly any query would be found in it.
 */
export function fuzzyFilter<Item>(
  items: readonly Item[],
  query: string,
  nameOf: (item: Item) => string,
  descriptionOf: (item: Item) => string | undefined = () => undefined,
): Item[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return [...items];
  const candidates = items.map((item) => ({ item, name: nameOf(item) })).filter(({ name }) => name !== "");
  const finder = new Fzf(candidates, {
    selector: ({ name }) => name,
    casing: "case-insensitive",
    match: extendedMatch,
    tiebreakers: [byLengthAsc],
  });
  const named = finder.find(words.join(" ")).map(({ item }) => item.item);
  const described = items.filter((item) => {
    const prose = `${nameOf(item)} ${descriptionOf(item) ?? ""}`.toLowerCase();
    return words.every((word) => prose.includes(word));
  });
  return [...new Set([...named, ...described])];
}
