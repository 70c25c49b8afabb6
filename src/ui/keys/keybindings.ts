import type { Diagnostic } from "../../platform/errors.ts";
import { ACTIONS, type ActionId, idsOf, isActionId } from "./actions.ts";
import { readKeybindingsFile } from "./keybindings-file.ts";

const SHORT_NAMES: Record<string, string> = {
  escape: "esc",
  up: "↑",
  down: "↓",
  left: "←",
  right: "→",
  pageUp: "pgup",
  pageDown: "pgdn",
};

/** A key or chord as the interface prints it. */
export function formatKey(key: string): string {
  return key.replace(/[a-z]{2,}/gi, (name) => SHORT_NAMES[name] ?? name);
}

/** The keys in force: the defaults, under the user's keybindings.json. */
export class Keybindings {
  #overrides = new Map<ActionId, string[]>();

  load(path: string): Diagnostic[] {
    const { overrides, diagnostics } = readKeybindingsFile(path);
    this.#overrides = overrides;
    return diagnostics;
  }

  keysOf(id: ActionId): readonly string[] {
    return this.#overrides.get(id) ?? ACTIONS[id].keys;
  }

  matches(key: string, id: ActionId): boolean {
    return this.keysOf(id).includes(key);
  }

  /** Which of `ids` a key runs. The user's own binding beats a default; otherwise the first wins. */
  find<Id extends ActionId>(key: string, ids: readonly Id[]): Id | undefined {
    const bound = ids.filter((id) => this.matches(key, id));
    return bound.find((id) => this.#overrides.has(id)) ?? bound[0];
  }

  /** The chords among `ids` that begin with `key`. A key that the user has bound by itself begins none. */
  chordsAfter<Id extends ActionId>(key: string, ids: readonly Id[]): { key: string; id: Id }[] {
    if (ids.some((id) => this.#overrides.get(id)?.includes(key))) return [];
    return ids.flatMap((id) =>
      this.keysOf(id)
        .filter((chord) => chord.startsWith(`${key} `))
        .map((chord) => ({ key: chord.slice(key.length + 1), id })),
    );
  }

  /** An action's first key, for a hint; empty if it has none. */
  text(id: string): string {
    return isActionId(id) ? formatKey(this.keysOf(id)[0] ?? "") : "";
  }

  /** Every action's keys, by id. */
  resolved(): Record<string, string[]> {
    return Object.fromEntries(idsOf(ACTIONS).map((id) => [id, [...this.keysOf(id)]]));
  }
}
