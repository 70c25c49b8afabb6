// A read may end anywhere: inside an escape sequence, or a paste's end marker.
// The parser keeps what is unfinished, so its events are the same however the input was cut.

import { type InputEvent, type MouseEvent, pasteEvent, type Report } from "./input-event.ts";
import { decodeCharacter, decodeSequence } from "./keys.ts";

export type Parsed = InputEvent | Report;

const ESC = "\x1b";
const PASTE_START = "\x1b[200~";
const PASTE_END = "\x1b[201~";

/** CSI or SS3, after the second ESC with which some terminals say Alt. */
const SEQUENCE = /^(\x1b?)\x1b(?:\[([0-?]{0,64})[ -/]{0,2}([@-~])|O([\d;]{0,8})([A-Za-z]))/;
/** A terminal's answer: OSC, DCS or APC. What follows the opener tells it from Alt and that same character. */
const STRING = /^\x1b(?:\]\d|P[>\d]|_G)[^\x07\x1b]{0,4096}(?:\x07|\x1b\\)/;
const UNFINISHED =
  /^\x1b(?:\x1b?(?:\[[0-?]{0,64}[ -/]{0,2}|O[\d;]{0,8})?|[\]P_]|(?:\]\d|P[>\d]|_G)[^\x07\x1b]{0,4096}\x1b?)$/;
/** The old mouse report, which a terminal without the SGR one sends: three raw bytes follow. */
const X10_MOUSE = "\x1b[M";
const X10_MOUSE_LENGTH = X10_MOUSE.length + 3;

/** How much input was read, and the event in it. A length of 0 waits for more. */
type Step = [length: number, event?: Parsed | undefined];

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

  push(text: string, isFinal = false): Parsed[] {
    const events: Parsed[] = [];
    this.#rest += text;
    while (this.#rest !== "") {
      const [length, event] = this.#paste ? this.#readPaste(this.#paste, this.#rest) : this.#read(this.#rest, isFinal);
      if (length === 0) break;
      if (event) events.push(event);
      this.#rest = this.#rest.slice(length);
    }
    return events;
  }

  /** Stops waiting, and takes what has come for all there is. */
  flush(): Parsed[] {
    return this.push(this.#paste ? PASTE_END : "", true);
  }

  #readPaste(pieces: string[], input: string): Step {
    const end = input.indexOf(PASTE_END);
    const length = end >= 0 ? end : Math.max(0, input.length - (PASTE_END.length - 1));
    pieces.push(input.slice(0, length));
    if (end < 0) return [length];
    this.#paste = undefined;
    return [end + PASTE_END.length, pasteEvent(pieces.join(""))];
  }

  #read(input: string, isFinal: boolean): Step {
    const [first = "", next = ""] = input;
    if (first !== ESC) return [first.length, decodeCharacter(first, first)];
    if (input.startsWith(PASTE_START)) {
      this.#paste = [];
      return [PASTE_START.length];
    }
    if (input.startsWith(X10_MOUSE)) return [isFinal || input.length >= X10_MOUSE_LENGTH ? X10_MOUSE_LENGTH : 0];
    const isUnfinished = UNFINISHED.test(input);
    if (isUnfinished && !isFinal) return [0];
    // Half a report is dropped, never typed.
    if (isUnfinished && input.length > 2) return [input.length];
    const step = readSequence(input);
    if (step) return step;
    if (next === "" || next === ESC) return [1, decodeCharacter(ESC, ESC)];
    return [1 + next.length, decodeCharacter(next, ESC + next, true)];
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

function readSequence(input: string): Step | undefined {
  const [answer] = STRING.exec(input) ?? [];
  if (answer) return [answer.length, decodeBackground(answer)];
  const [raw, alt, parameters = "", final = ""] = SEQUENCE.exec(input)?.filter((group) => group !== undefined) ?? [];
  if (!raw) return undefined;
  const isKey = alt ? /^[\d;]*$/.test(parameters) : !/^[<=>?]/.test(parameters);
  const key = isKey ? decodeSequence(parameters, final, raw, Boolean(alt)) : undefined;
  if (!alt) return [raw.length, decodeReport(parameters, final, raw) ?? key];
  // Before anything but a key, the first ESC is no Alt but the Escape key.
  return key && [raw.length, key];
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
  const isSideways = code & WHEEL_BIT && code & 2;
  if (code & EXTRA_BUTTON_BIT || isSideways || !(x >= -1 && y >= -1)) return undefined;
  if (code & WHEEL_BIT) return { type: "mouse", action: code & 1 ? "wheelDown" : "wheelUp", button: "none", x, y, raw };
  const held = code & MOTION_BIT ? "drag" : "press";
  return { type: "mouse", action: final === "m" ? "release" : held, button, x, y, raw };
}

function decodeBackground(raw: string): Report | undefined {
  const channels = /^\x1b\]11;rgba?:([\da-f]+)\/([\da-f]+)\/([\da-f]+)/i.exec(raw)?.slice(1);
  if (!channels) return undefined;
  const [r = 0, g = 0, b = 0] = channels.map((hex) => (Number.parseInt(hex, 16) / (16 ** hex.length - 1)) * 255);
  return { type: "background", r, g, b };
}
