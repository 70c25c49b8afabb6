// The three ways in which terminals spell a key: legacy sequences, xterm's modifyOtherKeys, and Kitty's protocol.

import { type KeyEvent, keyName, type Modifiers } from "./input-event.ts";

const CONTROL_KEYS: Record<string, string> = {
  "\r": "enter",
  "\t": "tab",
  "\x1b": "escape",
  "\x7f": "backspace",
  "\b": "backspace",
  " ": "space",
};

/** Ctrl with these sends a control character that is usually written with another key. */
const CTRL_SYMBOLS: Record<string, string> = { "\x00": " ", "\x1f": "-" };

/** How each key ends: the X of `CSI 1 ; modifiers X` or `SS3 X`, or the number in `CSI number ; modifiers ~`. */
const ENDINGS = {
  up: "A",
  down: "B",
  right: "C",
  left: "D",
  clear: "E",
  home: "H 1 7",
  end: "F 4 8",
  insert: "2",
  delete: "3",
  pageUp: "5",
  pageDown: "6",
  f1: "P 11",
  f2: "Q 12",
  f3: "R 13",
  f4: "S 14",
  f5: "15",
  f6: "17",
  f7: "18",
  f8: "19",
  f9: "20",
  f10: "21",
  f11: "23",
  f12: "24",
};

/** Kitty numbers the keypad from here, in the private use area where its other functional keys are too. */
const KEYPAD_START = 57399;
const KEYPAD = [
  ..."0123456789./*-+\r=,",
  ...["left", "right", "up", "down", "pageUp", "pageDown", "home", "end", "insert", "delete", "clear"],
];
const FUNCTIONAL_KEY = /^[\ue000-\ue0ff]$/;
const MAX_CODE_POINT = 0x10ffff;

/** The Latin letters on the keys of the usual Cyrillic layout, for terminals that do not name the physical key. */
const CYRILLIC = "йцукенгшщзфывапролдячсмить";
const QWERTY = "qwertyuiopasdfghjklzxcvbnm";

/** One character, perhaps after the ESC that stands for Alt. */
export function decodeCharacter(character: string, raw: string, alt = false): KeyEvent {
  if (character >= " " || character in CONTROL_KEYS) return characterKey(character, { alt }, raw);
  const base = CTRL_SYMBOLS[character] ?? String.fromCharCode(character.charCodeAt(0) + 64).toLowerCase();
  return characterKey(base, { ctrl: true, alt }, raw);
}

/** A CSI or SS3 sequence, by its parameters and last character; undefined if it is no key press that we know. */
export function decodeSequence(parameters: string, final: string, raw: string, alt = false): KeyEvent | undefined {
  const [first = "", second = "", third] = parameters.split(";");
  const [mask] = second.split(":");
  const modifiers = modifiersOf(Number(mask || 1) - 1, alt);

  if (final === "u") {
    const [code, shifted, physical] = first.split(":").map(characterOf);
    return code === undefined ? undefined : kittyKey(code, shifted, physical, modifiers, raw);
  }
  if (final === "~" && first === "27") {
    const character = characterOf(third);
    return character === undefined ? undefined : characterKey(character, modifiers, raw);
  }
  if (final === "Z") return { type: "key", key: keyName("tab", { ...modifiers, shift: true }), raw };
  if (final === "M" && parameters === "") return characterKey("\r", modifiers, raw);
  const [name] =
    Object.entries(ENDINGS).find(([, ends]) => ends.split(" ").includes(final === "~" ? first : final)) ?? [];
  return name === undefined ? undefined : { type: "key", key: keyName(name, modifiers), raw };
}

function modifiersOf(bits: number, alt: boolean): Modifiers {
  return { shift: (bits & 1) !== 0, alt: alt || (bits & 2) !== 0, ctrl: (bits & 4) !== 0, super: (bits & 8) !== 0 };
}

function characterOf(digits: string | undefined): string | undefined {
  const code = /^\d+$/.test(digits ?? "") ? Number(digits) : Number.NaN;
  return code <= MAX_CODE_POINT ? String.fromCodePoint(code) : undefined;
}

function kittyKey(
  code: string,
  shifted: string | undefined,
  physical: string | undefined,
  modifiers: Modifiers,
  raw: string,
): KeyEvent | undefined {
  if (FUNCTIONAL_KEY.test(code)) {
    const key = KEYPAD[code.charCodeAt(0) - KEYPAD_START];
    if (key === undefined) return undefined;
    return key.length === 1 ? characterKey(key, modifiers, raw) : { type: "key", key: keyName(key, modifiers), raw };
  }
  // Latin layouts such as Dvorak mean the letter that they show; the others mean the key in that place.
  if (isShortcut(modifiers)) return characterKey(code > "\x7f" ? (physical ?? code) : code, modifiers, raw);
  return characterKey(modifiers.shift ? (shifted ?? code.toUpperCase()) : code, modifiers, raw);
}

function isShortcut(modifiers: Modifiers): boolean {
  return Boolean(modifiers.ctrl || modifiers.alt || modifiers.super);
}

function characterKey(character: string, modifiers: Modifiers, raw: string): KeyEvent {
  const lower = character.toLowerCase();
  const named = CONTROL_KEYS[character];
  const capital = lower !== character;
  if (isShortcut(modifiers)) {
    const base = named ?? QWERTY[CYRILLIC.indexOf(lower)] ?? lower;
    return { type: "key", key: keyName(base, { ...modifiers, shift: modifiers.shift || capital }), raw };
  }
  // Shift is part of a symbol such as "?", however the terminal reports it.
  const key = keyName(named ?? lower, { shift: named === undefined ? capital : modifiers.shift });
  return /^\P{Cc}/u.test(character) ? { type: "key", key, text: character, raw } : { type: "key", key, raw };
}
