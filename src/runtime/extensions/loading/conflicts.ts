// Names that an extension shares with those loaded before it.

import type { Extension } from "../extension.ts";

const LABELS = { tools: "the tool ", flags: "the flag --", commands: "the command /", shortcuts: "the shortcut " };

type NameKind = keyof typeof LABELS;

/** A sentence for each clash. */
export function findConflicts(
  newcomer: Extension,
  earlier: readonly Extension[],
  kinds: readonly NameKind[],
): string[] {
  return kinds.flatMap((kind) =>
    [...newcomer[kind].keys()].flatMap((name) =>
      earlier
        .filter((rival) => rival[kind].has(name))
        .map(({ path }) => `${path} also registers ${LABELS[kind]}${name}.`),
    ),
  );
}
