// A read may end anywhere: inside an escape sequence, or a paste's end marker.
// The parser keeps what is unfinished, so its events are the same however the input was cut.

import { type InputEvent, type MouseEvent, pasteEvent, type Report } from "./input-event.ts";
import { decodeCharacter, decodeSequence } from "./keys.ts";

export type Parsed = InputEvent | Report;

const ESC = "\x1b";
const PASTE_START = "\x1b[200~";
const PASTE_END = "\x1b[201~";

/** CSI or SS3, after the second ESC with which some terminals say Alt. */
const SEQUENCE = /(\x1b?)\x1b(?:\[([0-?]{0,64})[ -/]{0,2}([@-~])|O([\d;]{0,8})([A-Za-z]))/y;
/** A terminal's answer: OSC, DCS or APC. What follows the opener tells it from Alt and that same character. */
const STRING = /\x1b(\]\d|P[>\d]|_G)([^\x07\x1b]{0,4096})(?:\x07|\x1b\\)/y;
const UNFINISHED =
  /\x1b(?:\x1b?(?:\[[0-?]{0,64}[ -/]{0,2}|O[\d;]{0,8})?|[\]P_]|(?:\]\d|P[>\d]|_G)[^\x07\x1b]{0,4096}\x1b?)$/y;
/** The old mouse report, which a terminal without the SGR one sends: three raw bytes follow. */
const X10_MOUSE = "\x1b[M";
const X10_MOUSE_LENGTH = X10_MOUSE.length + 3;

interface Step {
  length: number;
  event?: Parsed;
}

export class InputParser {
  #rest = "";
  /** The pieces of a paste whose end has not come. */
  #paste: string[] | undefined;

  /** What the parser is in the middle of. A lone ESC is the Escape key only once nothing has followed it. */
  get waitingFor(): "paste" | "sequence" | "key" | undefined {
    if (this.#paste) return "paste";
    if (this.#rest === "") return undefined;
    return this.#rest.length > 2 ? "sequence" : "key";
  }

  /** Whether all that it holds is an ESC, and `text` does not go on to make a sequence of that. */
  holdsEscapeBefore(text: string): boolean {
    return !this.#paste && this.#rest === ESC && /^[^[O\]P_]/.test(text);
  }

  push(text: string): Parsed[] {
    return this.#parse(this.#rest + text, false);
  }

  /** Stops waiting, and takes what has come for all there is. */
  flush(): Parsed[] {
    if (!this.#paste) return this.#parse(this.#rest, true);
    return this.push(PASTE_END);
  }

  #parse(input: string, final: boolean): Parsed[] {
    const events: Parsed[] = [];
    let at = 0;
    while (at < input.length) {
      const step = this.#paste ? this.#readPaste(this.#paste, input, at) : this.#read(input, at, final);
      if (!step) break;
      if (step.event) events.push(step.event);
      at += step.length;
    }
    this.#rest = input.slice(at);
    return events;
  }

  #readPaste(pieces: string[], input: string, at: number): Step | undefined {
    const end = input.indexOf(PASTE_END, at);
    if (end >= 0) {
      this.#paste = undefined;
      return { length: end + PASTE_END.length - at, event: pasteEvent(pieces.join("") + input.slice(at, end)) };
    }
    const length = input.length - at - (PASTE_END.length - 1);
    if (length <= 0) return undefined;
    pieces.push(input.slice(at, at + length));
    return { length };
  }

  #read(input: string, at: number, final: boolean): Step | undefined {
    if (input[at] !== ESC) {
      const character = characterAt(input, at);
      return { length: character.length, event: decodeCharacter(character, character) };
    }
    if (input.startsWith(PASTE_START, at)) {
      this.#paste = [];
      return { length: PASTE_START.length };
    }
    if (input.startsWith(X10_MOUSE, at)) {
      return final || input.length - at >= X10_MOUSE_LENGTH ? { length: X10_MOUSE_LENGTH } : undefined;
    }
    const unfinished = matchAt(UNFINISHED, input, at)?.[0];
    if (unfinished !== undefined && !final) return undefined;
    // Half a report is dropped, never typed.
    if (unfinished !== undefined && unfinished.length > 2) return { length: unfinished.length };
    return readEscape(input, at);
  }
}

/** The events in input that is complete. */
export function parseInput(data: string): InputEvent[] {
  const parser = new InputParser();
  return [...parser.push(data), ...parser.flush()].filter((item) => "raw" in item);
}

/** The name of the key that a raw sequence stands for, such as `ctrl+c`; undefined if it is not one key. */
export function keyOf(data: string): string | undefined {
  const [event, ...more] = parseInput(data);
  return event?.type === "key" && more.length === 0 ? event.key : undefined;
}

function readEscape(input: string, at: number): Step {
  const sequence = matchAt(SEQUENCE, input, at);
  if (sequence) {
    const [raw, alt] = sequence;
    const [parameters = "", final = ""] = sequence.slice(2).filter((group) => group !== undefined);
    if (!alt) return { length: raw.length, event: decodeReport(parameters, final, raw) ?? decodeKey(sequence) };
    const event = /^[\d;]*$/.test(parameters) ? decodeKey(sequence) : undefined;
    if (event) return { length: raw.length, event };
  }
  const string = matchAt(STRING, input, at);
  if (string) return { length: string[0].length, event: decodeBackground(string[0]) };

  const next = characterAt(input, at + 1);
  if (next === "" || next === ESC) return { length: 1, event: decodeCharacter(ESC, ESC) };
  return { length: 1 + next.length, event: decodeCharacter(next, ESC + next, true) };
}

function decodeKey([raw, alt, csi, csiFinal, ss3, ss3Final]: RegExpExecArray): Parsed | undefined {
  if (/^[<=>?]/.test(csi ?? "")) return undefined;
  return decodeSequence(csi ?? ss3 ?? "", csiFinal ?? ss3Final ?? "", raw, Boolean(alt));
}

function decodeReport(parameters: string, final: string, raw: string): Parsed | undefined {
  const [first = 0, second = 0, third = 0] = parameters.replace(/^[<?]/, "").split(";").map(Number);
  if (parameters.startsWith("<") && /m/i.test(final)) return decodeMouse(first, second - 1, third - 1, final, raw);
  if (/^[\d:]*;\d+:3$/.test(parameters)) return { type: "keyRelease", sequence: raw };
  if (parameters.startsWith("?") && final === "u") return { type: "kittyKeyboard" };
  if (parameters.startsWith("?997") && final === "n") return { type: "colorSchemeChanged" };
  if (raw === "\x1b[I" || raw === "\x1b[O") return { type: "focus", focused: final === "I" };
  if (final === "t" && first === 6 && second > 0 && third > 0)
    return { type: "cellSize", height: second, width: third };
  return undefined;
}

const BUTTONS = ["left", "middle", "right", "none"] as const;
const [MOTION_BIT, WHEEL_BIT, EXTRA_BUTTON_BIT] = [32, 64, 128];

function decodeMouse(code: number, x: number, y: number, final: string, raw: string): MouseEvent | undefined {
  const button = BUTTONS[code & 3] ?? "none";
  if (code & EXTRA_BUTTON_BIT || !(x >= -1 && y >= -1)) return undefined;
  if (code & WHEEL_BIT) {
    const sideways = (code & 2) !== 0;
    return sideways
      ? undefined
      : { type: "mouse", action: code & 1 ? "wheelDown" : "wheelUp", button: "none", x, y, raw };
  }
  const held = code & MOTION_BIT ? "drag" : "press";
  return { type: "mouse", action: final === "m" ? "release" : held, button, x, y, raw };
}

function decodeBackground(raw: string): Report | undefined {
  const channels = /^\x1b\]11;rgba?:([\da-f]+)\/([\da-f]+)\/([\da-f]+)/i.exec(raw)?.slice(1);
  if (!channels) return undefined;
  const [r = 0, g = 0, b = 0] = channels.map((hex) => (Number.parseInt(hex, 16) / (16 ** hex.length - 1)) * 255);
  return { type: "background", r, g, b };
}

function matchAt(pattern: RegExp, input: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(input);
}

function characterAt(input: string, at: number): string {
  const code = input.codePointAt(at);
  return code === undefined ? "" : String.fromCodePoint(code);
}
