// Without paste markers, a paste is only text that comes faster than anyone types,
// and each of its line ends would be an Enter that sends the message.

import { type InputEvent, pasteEvent } from "./input-event.ts";

/** This much text in one read was not typed, whether or not it has a line end. */
const MIN_PASTE_KEYS = 200;

/** Gathers an unmarked paste into one event. Its owner calls `flush` once input has paused. */
export class PasteBurst {
  #held = "";
  #heldKeys: InputEvent[] = [];

  get isHolding(): boolean {
    return this.#held !== "";
  }

  /** Takes the events of one read, and returns those that need not wait. */
  push(events: InputEvent[]): InputEvent[] {
    if (events.length === 0) return [];
    const onlyEnter = events.every((event) => event.raw === "\r");
    if ((onlyEnter && (events.length === 1 || !this.isHolding)) || !events.every(isPastable)) {
      return [...this.flush(), ...events];
    }
    const text = events.map((event) => event.raw).join("");
    if (!this.isHolding && events.length < MIN_PASTE_KEYS && !(events.length > 1 && /[\r\n]/.test(text))) return events;
    this.#heldKeys = this.isHolding || events.length >= MIN_PASTE_KEYS ? [] : events;
    this.#held += text;
    return [];
  }

  flush(): InputEvent[] {
    const [held, keys] = [this.#held, this.#heldKeys];
    this.#held = "";
    this.#heldKeys = [];
    if (held === "") return [];
    // One line and its Enter, with nothing after it, is a script or a slow link delivering what was typed.
    return keys.length > 0 && /^\r*[^\r\n]*\r*$/.test(held) ? keys : [pasteEvent(held)];
  }
}

function isPastable(event: InputEvent): boolean {
  return event.type === "key" && (event.raw === event.text || /^[\r\n\t]$/.test(event.raw));
}
