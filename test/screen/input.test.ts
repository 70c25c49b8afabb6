import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { normalizeKey } from "../../src/ui/terminal/input-event.ts";
import { InputParser, keyOf, parseInput } from "../../src/ui/terminal/input-parser.ts";
import { InputReader } from "../../src/ui/terminal/input-reader.ts";
import { PasteBurst } from "../../src/ui/terminal/paste-burst.ts";

const KEYS = {
  legacy: {
    ...{
      a: "a",
      L: "shift+l",
      "?": "?",
      " ": "space",
      "\r": "enter",
      "\n": "ctrl+j",
      "\t": "tab",
      "\x7f": "backspace",
    },
    ...{ "\x03": "ctrl+c", "\x1f": "ctrl+-", "\x1d": "ctrl+]", "\0": "ctrl+space", "\x1b": "escape" },
    ...{
      "\x1bb": "alt+b",
      "\x1b\r": "alt+enter",
      "\x1b\x7f": "alt+backspace",
      "\x1b\x1d": "ctrl+alt+]",
      "\x1b[": "alt+[",
    },
    ...{
      "\x1b[A": "up",
      "\x1bOA": "up",
      "\x1b[1;5H": "ctrl+home",
      "\x1b[1;6B": "ctrl+shift+down",
      "\x1b\x1b[D": "alt+left",
    },
    ...{ "\x1b[Z": "shift+tab", "\x1b[5~": "pageUp", "\x1b[3;3~": "alt+delete", "\x1bOP": "f1", "\x1b[24~": "f12" },
  },
  modifyOtherKeys: {
    "\x1b[27;2;13~": "shift+enter",
    "\x1b[27;6;80~": "ctrl+shift+p",
    "\x1b[27;2;63~": "?",
    "\x1b[27;5;1089~": "ctrl+c",
  },
  kitty: {
    ...{ "\x1b[27u": "escape", "\x1b[13;2u": "shift+enter", "\x1b[112:80;6u": "ctrl+shift+p", "\x1b[99;9u": "super+c" },
    ...{
      "\x1b[99;133u": "ctrl+c",
      "\x1b[57414u": "enter",
      "\x1b[57400u": "1",
      "\x1b[57419u": "up",
      "\x1b[97;5:2u": "ctrl+a",
    },
  },
};

describe("keys", () => {
  test.each(Object.entries(KEYS))("are read from %s sequences", (_protocol, keys) => {
    expect(Object.fromEntries(Object.keys(keys).map((raw) => [raw, keyOf(raw)]))).toEqual(keys);
  });

  test("a shortcut on a Cyrillic or Greek layout is the physical key, and on Dvorak the letter", () => {
    expect(["\x1b[1089::99;5u", "\x1b[968::99;5u", "\x1b[99::105;5u"].map(keyOf)).toEqual([
      "ctrl+c",
      "ctrl+c",
      "ctrl+c",
    ]);
    expect(parseInput("с")).toEqual([{ type: "key", key: "с", text: "с", raw: "с" }]);
  });

  test("are written by people in any order and case", () => {
    expect(["Shift+Ctrl+P", "esc", "ctrl+PageUp", "ctrl++", "ctrl+", "hyper+x", "f13"].map(normalizeKey)).toEqual([
      ...["ctrl+shift+p", "escape", "ctrl+pageUp", "ctrl++", undefined, undefined, undefined],
    ]);
  });
});

const REPORTS = [
  "\x1b]11;rgb:ffff/ffff/ffff\x1b\\",
  "\x1b[?5u",
  "\x1b[?62;22c",
  "\x1b[6;20;10t",
  "\x1b[I",
  "\x1b_Gi=1;OK\x1b\\",
];
const OTHERS = ["\x1b[97;1:3u", "\x1b[57441;2u", "\x1b[M !!", "\x1b[<66;1;1M", "\x1b[99999999u"];

test("a terminal's answers, key releases and half a report are never typed", () => {
  expect(parseInput([...REPORTS, ...OTHERS, "\x1b]11;rgb:ff"].join(""))).toEqual([]);
  expect(new InputParser().push(REPORTS[0]!)).toEqual([{ type: "background", r: 255, g: 255, b: 255 }]);
});

test("mouse reports give the button and the cell", () => {
  expect(parseInput("\x1b[<0;5;3M\x1b[<32;6;3M\x1b[<0;6;3m\x1b[<65;1;1M\x1b[<2;1;1M")).toMatchObject([
    { action: "press", button: "left", x: 4, y: 2 },
    { action: "drag", button: "left", x: 5 },
    { action: "release" },
    { action: "wheelDown" },
    { action: "press", button: "right" },
  ]);
});

test("the same bytes give the same events however they are cut into reads", () => {
  const units = [
    ...Object.values(KEYS).flatMap(Object.keys),
    ...REPORTS,
    ...OTHERS,
    ..."[;1~Ou漢😀",
    "\x1b[200~",
    "\x1b[201~",
    "\x1b[<0;5;3M",
  ];
  const eventsOf = (bytes: Uint8Array, sizes: number[]) => {
    const [decoder, parser] = [new TextDecoder(), new InputParser()];
    const events = [];
    for (let at = 0, read = 0; at < bytes.length; read++) {
      const piece = bytes.subarray(at, at + sizes[read % sizes.length]!);
      events.push(...parser.push(decoder.decode(piece, { stream: true })));
      at += piece.length;
    }
    return [...events, ...parser.flush()];
  };
  const input = fc.oneof(
    fc.string({ unit: fc.constantFrom(...units), size: "medium" }).map((text) => Buffer.from(text)),
    fc.uint8Array({ size: "medium" }),
  );
  fc.assert(
    fc.property(input, fc.array(fc.integer({ min: 1, max: 7 }), { minLength: 1 }), (bytes, sizes) => {
      expect(eventsOf(bytes, sizes)).toEqual(eventsOf(bytes, [bytes.length]));
    }),
    { seed: 25, numRuns: 600 },
  );
});

test("Escape and a key that follows at once are two keys, though a sequence may be cut after its ESC", () => {
  const keys: string[] = [];
  const reader = new InputReader({
    input: (events) => keys.push(...events.map(({ raw }) => keyOf(raw)!)),
    report() {},
  });
  for (const read of ["\x1b", "a", "\x1b", "\r", "\x1b", "\x1b[A", "\x1b", "[A", "\x1ba"])
    reader.read(Buffer.from(read));
  expect(keys).toEqual(["escape", "a", "escape", "enter", "escape", "up", "up", "alt+a"]);
});

describe("a paste", () => {
  /** What comes of some reads that follow each other without a pause. */
  function afterReads(...reads: string[]): string[] {
    const burst = new PasteBurst();
    const events = [...reads.flatMap((read) => burst.push(parseInput(read))), ...burst.flush()];
    return events.map((event) => (event.type === "key" ? event.key : `paste ${JSON.stringify(event.text)}`));
  }

  test("between markers is one event, with keys inside it taken as text", () => {
    expect(parseInput("\x1b[200~a\r\nb\rc\x03\x1b[A\x1b[201~x")).toMatchObject([
      { type: "paste", text: "a\nb\nc\x03\x1b[A" },
      { key: "x" },
    ]);
  });

  test("without markers is one event too, wherever the reads cut it", () => {
    expect(afterReads("one\rtw", "o\r", "\tthree\r")).toEqual(['paste "one\\ntwo\\n\\tthree\\n"']);
    expect(afterReads("one\r", "two")).toEqual(['paste "one\\ntwo"']);
  });

  test("is ended by an Enter that comes alone, which always submits", () => {
    expect(afterReads("one\rtwo", "\r")).toEqual(['paste "one\\ntwo"', "enter"]);
  });

  test("is not what a line and its Enter are, nor several Enters", () => {
    expect(afterReads("hi\r")).toEqual(["h", "i", "enter"]);
    expect(afterReads("\r\r")).toEqual(["enter", "enter"]);
  });
});
