import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { showControls } from "../../src/render/sanitize.ts";
import { Layout } from "../../src/ui/editor/text/layout.ts";
import { EditorHarness } from "./editor-harness.ts";

const FAMILY = "👨‍👩‍👧";
const PNG = { type: "image", data: "AAAA", mimeType: "image/png" } as const;
const manyLines = Array.from({ length: 50 }, (_, line) => `\tline ${line} $& `).join("\n");

describe("moving and deleting", () => {
  test.each([
    [`a${FAMILY}`, ["backspace"], "a|"],
    ["cafe\u0301", ["left"], "caf|e\u0301"],
    [`${FAMILY}x`, ["home", "delete"], "|x"],
    ["🇩🇪🇫🇷", ["backspace"], "🇩🇪|"],
    ["one two  ", ["alt+left"], "one |two"],
    ["src/main.ts", ["ctrl+w"], "src/main.|"],
    ["naïve über", ["home", "alt+f"], "naïve| über"],
    ["今日は天気", ["ctrl+w"], "今日は|"],
    ["one two", ["alt+b", "ctrl+k"], "one |"],
    ["one two", ["alt+b", "ctrl+u"], "|two"],
    ["", ["backspace", "delete", "left", "right", "ctrl+u", "ctrl+k", "ctrl+w", "alt+d", "up", "down"], "|"],
  ])("%j then %j gives %j", (text, keys, shown) => {
    expect(new EditorHarness().type(text).press(...keys).shown).toBe(shown);
  });

  test("a cut at the edge of a line joins it to the next", () => {
    expect(new EditorHarness().paste("ab\ncd").press("home", "ctrl+u").shown).toBe("ab|cd");
  });

  test("up and down keep their column across a shorter line and wide characters", () => {
    const editor = new EditorHarness().paste("日本語です\nx\nabcdef");
    expect(editor.press("up").shown).toBe("日本語です\nx|\nabcdef");
    expect(editor.press("up").shown).toBe("日本語|です\nx\nabcdef");
  });

  test("a jump goes to the character that is typed next", () => {
    expect(new EditorHarness().type("a,b,c").press("ctrl+alt+]").type(",").shown).toBe("a,b|,c");
  });
});

describe("the kill ring and undo", () => {
  test("a run of cuts is yanked in one piece, and yank-pop reaches the cut before", () => {
    const editor = new EditorHarness().type("old").press("ctrl+u").type("one two").press("ctrl+w", "ctrl+w");
    expect(editor.press("ctrl+y").shown).toBe("one two|");
    expect(editor.press("alt+y").shown).toBe("old|");
  });

  test("undo takes back a word or a paste at a time", () => {
    const editor = new EditorHarness().type("one two").paste("!!");
    expect([1, 2, 3].map(() => editor.press("ctrl+-").shown)).toEqual(["one two|", "one|", "|"]);
  });
});

describe("sending", () => {
  test("Shift+Enter, Ctrl+J and a lone backslash before Enter each start a line", () => {
    const editor = new EditorHarness().type("a").press("shift+enter").type("b").press("ctrl+j").type("c \\");
    editor.press("enter").type("C:\\dir\\").press("enter");
    expect(editor.sent).toEqual([{ kind: "prompt", text: "a\nb\nc \nC:\\dir\\", images: [] }]);
  });

  test("a blank prompt is not sent", () => {
    expect(new EditorHarness().type("  ").press("enter").sent).toEqual([]);
  });

  test("history is browsed like a shell's, and gives the draft back", () => {
    const editor = new EditorHarness().type("first").press("enter").type("second").press("enter").type("draft");
    const seen = ["up", "up", "down", "down"].map((key) => editor.press(key).shown);
    expect(seen).toEqual(["second|", "first|", "second|", "draft|"]);
  });
});

describe("pastes and images", () => {
  test("a large paste is folded, and sent whole, from the history too", () => {
    const editor = new EditorHarness().type("see ").paste(manyLines);
    expect(editor.shown).toBe("see [paste #1 · 50 lines]|");
    editor.press("enter", "up", "enter");
    expect(editor.sent.map(({ text }) => text)).toEqual([`see ${manyLines}`, `see ${manyLines}`]);
  });

  test("only what visibly starts with ! or / is a command", () => {
    const editor = new EditorHarness();
    for (const start of ["![logo](a.png)", "/quit"]) editor.paste(`${start}\n${manyLines}`).press("enter");
    for (const text of [" !ls", "!ls", "/quit"]) editor.type(text).press("enter");
    expect(editor.sent.map(({ kind }) => kind)).toEqual(["prompt", "prompt", "prompt", "shell", "command"]);
  });

  test("a marker is crossed and deleted whole", () => {
    const editor = new EditorHarness().paste(manyLines).type("x");
    expect(editor.press("left", "left").shown).toBe("|[paste #1 · 50 lines]x");
    expect(editor.press("right", "ctrl+w").shown).toBe("|x");
  });

  test("a marker inside a paste is only text", () => {
    const second = `[paste #1 · 50 lines]\n${manyLines}`;
    const editor = new EditorHarness().paste(manyLines).press("backspace").paste(second).press("enter");
    expect(editor.sent[0]!.text).toBe(second);
  });

  test("an image goes with the prompt unless its marker was deleted", () => {
    const editor = new EditorHarness();
    editor.slot.attach({ ...PNG, data: "GONE" });
    editor.press("backspace", "backspace").slot.attach(PNG);
    expect(editor.type("what?").press("enter").sent).toEqual([
      { kind: "prompt", text: "[image #2] what?", images: [PNG] },
    ]);
  });

  test("a draft that is put back keeps its images, ahead of what is being written", () => {
    const editor = new EditorHarness().type("later");
    editor.slot.restore({ text: "earlier", images: [PNG] });
    expect(editor.slot.draft).toEqual({ text: "earlier [image #1]\n\nlater", images: [PNG] });
  });

  test("a marker from another run never brings this run's image of the same number", () => {
    const editor = new EditorHarness();
    const earlier = { ...PNG, data: "BBBB" };
    editor.slot.attach(PNG);
    editor.press("enter");
    editor.slot.restore({ text: "see [image #1] here", images: [earlier] });
    expect(editor.slot.draft).toEqual({ text: "see [image #2] here", images: [earlier] });
  });

  test("a huge text from the external editor is folded again, and keeps its image", () => {
    const editor = new EditorHarness();
    editor.slot.attach(PNG);
    const text = `[image #1]\n${"line\n".repeat(10_000)}`;
    editor.slot.rewrite(text);
    expect(editor.slot.editor.getText()).toBe("[paste #1 · 10001 lines] [image #1]");
    expect(editor.slot.draft).toEqual({ text: `${text} [image #1]`, images: [PNG] });
  });

  test("pasted escape sequences are shown, and never reach the terminal", () => {
    expect(new EditorHarness().paste("a\x1b]2;x\x07").shown).toBe("a␛]2;x␇|");
  });
});

describe("layout", () => {
  test("lines break between words, and a long draft scrolls to keep the caret in sight", () => {
    const editor = new EditorHarness();
    editor.width = 14;
    expect(editor.type("alpha beta gamma").shown).toBe("alpha beta\ngamma|");
    editor.width = 30;
    editor.slot.editor.setText(manyLines);
    expect(editor.rows()[0]).toContain("↑ 38 more");
    expect(editor.shown).toEndWith("line 49 $& |");
  });

  test("rows cover any text exactly, and none is too wide", () => {
    const text = fc.array(fc.constantFrom("a", "word", " ", "\n", "\t", "漢", FAMILY, "e\u0301", "\x1b"), {
      maxLength: 60,
    });
    const property = fc.property(text, fc.integer({ min: 4, max: 30 }), (parts, width) => {
      const whole = parts.join("");
      const { rows } = new Layout(whole, width);
      const rejoined = rows.map(({ start, end, wraps }) => whole.slice(start, end) + (wraps ? "" : "\n")).join("");
      expect(rejoined).toBe(`${whole}\n`);
      for (const { start, end, wraps } of rows) {
        expect(Bun.stringWidth(showControls(whole.slice(start, end)))).toBeLessThanOrEqual(width + Number(wraps));
      }
    });
    fc.assert(property, { seed: 4, numRuns: 300 });
  });

  test("any keys leave one caret and whole characters, and undo leads back to nothing", () => {
    const key = fc.constantFrom(
      ...["left", "right", "up", "down", "alt+left", "alt+right", "home", "end", "backspace", "delete"],
      ...["ctrl+w", "alt+d", "ctrl+u", "ctrl+k", "ctrl+y", "alt+y", "shift+enter"],
    );
    const step = fc.oneof(fc.record({ key }), fc.record({ text: fc.constantFrom("ab ", FAMILY, "漢字", manyLines) }));
    const property = fc.property(fc.array(step, { maxLength: 40 }), fc.integer({ min: 1, max: 30 }), (steps, width) => {
      const editor = new EditorHarness();
      editor.width = width;
      for (const each of steps) "key" in each ? editor.press(each.key) : editor.paste(each.text);
      expect(editor.rows().join("").split("|")).toHaveLength(2);
      expect(editor.slot.draft.text.isWellFormed()).toBe(true);
      expect(editor.slot.draft.text).not.toContain("#");
      expect(editor.press(...steps.map(() => "ctrl+-")).slot.isEmpty).toBe(true);
    });
    fc.assert(property, { seed: 4, numRuns: 100 });
  });
});
