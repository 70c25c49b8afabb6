export interface KeyEvent {
  type: "key";
  /** As `normalizeKey` writes it, such as `ctrl+shift+p`, `pageUp` or `?`. */
  key: string;
  /** What the key types, if anything. */
  text?: string;
  raw: string;
}

export interface PasteEvent {
  type: "paste";
  /** With LF line ends. */
  text: string;
  raw: string;
}

export interface MouseEvent {
  type: "mouse";
  action: "press" | "release" | "drag" | "wheelUp" | "wheelDown";
  button: "left" | "middle" | "right" | "none";
  /** The cell, from 0. */
  x: number;
  y: number;
  raw: string;
}

/** What the user did. `raw` is the sequence as it came, for extensions that parse it themselves. */
export type InputEvent = KeyEvent | PasteEvent | MouseEvent;

/** What the terminal says of itself, in among the user's input. */
export type Report =
  | { type: "focus"; focused: boolean }
  | { type: "background"; r: number; g: number; b: number }
  | { type: "colorSchemeChanged" }
  | { type: "kittyKeyboard" }
  | { type: "keyRelease"; sequence: string }
  | { type: "cellSize"; width: number; height: number };

export function pasteEvent(content: string): PasteEvent {
  return { type: "paste", text: content.replace(/\r\n?/g, "\n"), raw: `\x1b[200~${content}\x1b[201~` };
}

const MODIFIERS = ["ctrl", "shift", "alt", "super"] as const;
export type Modifiers = Partial<Record<(typeof MODIFIERS)[number], boolean>>;

export function keyName(base: string, modifiers: Modifiers): string {
  return [...MODIFIERS.filter((modifier) => modifiers[modifier]), base].join("+");
}

const NAMED_KEY =
  /^(escape|enter|tab|space|backspace|delete|insert|clear|home|end|up|down|left|right|f([1-9]|1[0-2]))$/;
const KEY_SPELLINGS = new Map([
  ["esc", "escape"],
  ["return", "enter"],
  ["pageup", "pageUp"],
  ["pagedown", "pageDown"],
]);

/** A key as a person writes it (`Shift+Ctrl+P`), in the form that events have; undefined if it is no key. */
export function normalizeKey(written: string): string | undefined {
  const [, prefix = "", base = ""] = /^((?:(?:ctrl|shift|alt|super)\+)*)(.+)$/.exec(written.trim().toLowerCase()) ?? [];
  const name = KEY_SPELLINGS.get(base) ?? (NAMED_KEY.test(base) || [...base].length === 1 ? base : undefined);
  return name && keyName(name, Object.fromEntries(prefix.split("+").map((modifier) => [modifier, true])));
}

export function isClick({ action, button }: MouseEvent): boolean {
  return action === "press" && button === "left";
}
