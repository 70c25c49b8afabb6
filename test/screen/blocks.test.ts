import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { Theme } from "../../src/render/theme/theme.ts";
import { settingsSchema } from "../../src/runtime/config/settings.ts";
import { Dock } from "../../src/ui/dock/dock.ts";
import { Keybindings } from "../../src/ui/keys/keybindings.ts";
import { BlockList } from "../../src/ui/transcript/block-list.ts";
import { Viewport } from "../../src/ui/transcript/browse/viewport.ts";
import { Transcript } from "../../src/ui/transcript/transcript.ts";

/** A transcript that counts the work done on it. */
function watchedTranscript() {
  const blocks = new BlockList();
  const viewport = Object.assign(new Viewport(blocks), { height: 40 });
  const work = { layouts: 0, keptRows: 0 };
  function add(height: number): void {
    blocks.push({
      estimatedRows: height,
      searchText: () => "",
      layOut() {
        work.layouts++;
        work.keptRows += height;
        return Array(height).fill({ text: "row" });
      },
      release() {
        work.keptRows -= height;
      },
    });
  }
  function frame(): void {
    blocks.prepare(80);
    viewport.rows();
  }
  return { blocks, viewport, work, add, frame };
}

test("a frame lays out only what is in view, however long the session", () => {
  const { viewport, work, add, frame } = watchedTranscript();
  for (let block = 0; block < 100_000; block++) add(10);
  frame();
  frame();
  expect(work.layouts).toBe(4);
  viewport.scrollToShare(0.5);
  frame();
  expect(work.layouts).toBeLessThan(12);
  expect(viewport.rowsBelow).toBe(499_980);
});

test("the rows that are kept level off as output goes on, and a huge block in view is never laid out twice", () => {
  const { work, add, frame } = watchedTranscript();
  for (let block = 0; block < 200; block++) {
    add(3000);
    frame();
  }
  expect(work.keptRows).toBeLessThan(15_000);
  add(50_000);
  add(2);
  for (let frames = 0; frames < 5; frames++) frame();
  expect(work.layouts).toBe(202);
});

test("a block that throws costs only its own rows", () => {
  const { blocks, viewport, add } = watchedTranscript();
  blocks.push({ estimatedRows: 1, searchText: () => "", layOut: () => JSON.parse("{") });
  add(1);
  expect(viewport.rows().map(({ line }) => line.text)).toEqual(["", expect.stringContaining("cannot be shown"), "row"]);
});

test("row counts agree with plain sums", () => {
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.nat(9), fc.nat(), fc.nat(9)), { minLength: 1, size: "medium" }), (steps) => {
      const [blocks, plain] = [new BlockList(), [] as number[]];
      for (const [added, index, changed] of steps) {
        const own = plain.push(added) - 1;
        blocks.push({ estimatedRows: added, searchText: () => "", layOut: () => Array(plain[own]).fill({ text: "" }) });
        plain[index % plain.length] = changed;
        blocks.redraw(blocks.at(index % plain.length));
        blocks.prepare(80);
      }
      const positions = plain.flatMap((count, block) => Array.from({ length: count }, (_, row) => ({ block, row })));
      expect(blocks.totalRows).toBe(positions.length);
      expect(positions.map((_, offset) => blocks.positionAt(offset))).toEqual(positions);
      expect(positions.map((position) => blocks.offsetOf(position))).toEqual([...positions.keys()]);
    }),
    { seed: 1, numRuns: 100 },
  );
});

test("no text at any width breaks a message or a card, or gets a control character through", () => {
  const units = [
    ..."a 漢😀\n\r\t\x1b\x07\ud800|`#>*[",
    "- ",
    "```js\n",
    "|-|-|\n",
    "+1 ",
    "-1 ",
    "[a#1F]\n",
    "1:",
    "error",
  ];
  const text = fc.string({ unit: fc.constantFrom(...units), maxLength: 40, size: "max" });
  const tool = fc.constantFrom("bash", "read", "write", "edit", "search", "todo", "ask_user_question", "other");
  const settings = settingsSchema.parse({});
  fc.assert(
    fc.property(
      text,
      tool,
      fc.integer({ min: 1, max: 30 }),
      fc.boolean(),
      fc.boolean(),
      (said, name, width, isError, expanded) => {
        const theme = new Theme(undefined, "truecolor");
        const transcript = new Transcript({
          theme,
          cwd: "/",
          settings: () => settings,
          keys: new Keybindings(),
          requestRender() {},
        });
        const content = [{ type: "text", text: said }];
        const args = { command: said, path: said, content: said, pattern: said, questions: [{ header: said }] };
        const details = { diff: said, todo: { title: said }, answers: [{ question: said, answer: said }] };
        const messages = [
          { role: "user", content },
          {
            role: "assistant",
            content: [...content, { type: "toolCall", id: "1", name, arguments: args }],
            stopReason: "error",
            errorMessage: said,
          },
          { role: "toolResult", toolCallId: "1", toolName: name, content, details, isError },
          { role: "custom", customType: said, content, display: true },
        ];
        transcript.toolsExpanded = expanded;
        transcript.showEntries(messages.map((message) => ({ type: "message", message })));
        transcript.prepare(width, { width: 1, height: 2 });
        for (const { line } of transcript.blocks.rowsFrom({ block: 0, row: 0 })) {
          expect(line.text.replace(/\x1b\[[\d;]*m/g, "")).not.toMatch(/cannot be shown|[\x00-\x1f]/);
        }
      },
    ),
    { seed: 27, numRuns: 400 },
  );
});

test("the dock keeps a cached view's rows until it is invalidated or resized, and asks any other view every time", () => {
  const drawn = [];
  const view = (name, isCached) => ({ isCached, render: () => [`${drawn.push(name)}`] });
  const dock = new Dock(() => {});
  dock.setParts({ footer: view("footer", true), editor: view("editor", false), queue: { render: () => [] } });
  dock.render(80, 20);
  expect(dock.render(80, 20)).toEqual(["3", "1"]);
  dock.render(60, 20);
  dock.invalidate();
  dock.render(60, 20);
  expect(drawn.filter((name) => name === "footer")).toHaveLength(3);
});
